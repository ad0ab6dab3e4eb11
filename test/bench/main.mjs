// `npm run bench`. The method and the latest figures are in docs/performance.md.
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { measureCycles } from "./cycles.mjs";
import { measureParked } from "./parked.mjs";
import { report } from "./report.mjs";
import { measureRows } from "./rows.mjs";
import { measureScale } from "./scale.mjs";

const parts = { cycles: measureCycles, rows: measureRows, parked: measureParked, scale: measureScale };

const { values } = parseArgs({
  options: {
    json: { type: "boolean" },
    only: { type: "string", default: Object.keys(parts).join() },
    rounds: { type: "string", default: "5" },
    cycles: { type: "string", default: "600" },
    waits: { type: "string", default: "5000" },
    settled: { type: "string", default: "1000000" },
  },
});
const { json, only, ...sizes } = values;
const options = Object.fromEntries(Object.entries(sizes).map(([name, value]) => [name, Number(value)]));
const chosen = only.split(",");
if (chosen.some((name) => !parts[name]) || Object.values(options).some((size) => !(size >= 1))) {
  console.error(`--only takes some of ${Object.keys(parts).join(",")}, and each size is a number from 1.`);
  process.exit(2);
}

const results = { cores: availableParallelism(), node: process.version };
for (const name of chosen) {
  console.error(`Measuring ${name}…`);
  Object.assign(results, await parts[name](options, (line) => console.error(`  ${line}`)));
}
console.log(report(results));
if (json) console.log(JSON.stringify(results));
process.exit(0);
