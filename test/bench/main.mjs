// `npm run bench`. The method and the latest figures are in docs/performance.md.
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { measureCycles } from "./cycles.mjs";
import { measureDisk } from "./disk.mjs";
import { measureParked } from "./parked.mjs";
import { report } from "./report.mjs";
import { measureRows } from "./rows.mjs";
import { measureScale } from "./scale.mjs";

const parts = {
  cycles: measureCycles,
  rows: measureRows,
  disk: measureDisk,
  parked: measureParked,
  scale: measureScale,
};

const FULL = { rounds: 5, cycles: 600, wakes: 40, waits: 5000, settled: 1_000_000, requests: 200 };
/** Enough to see that every part runs, and too little for figures. */
const QUICK = { rounds: 1, cycles: 64, wakes: 10, waits: 200, settled: 20_000, requests: 10 };

const { values } = parseArgs({
  options: {
    json: { type: "boolean" },
    only: { type: "string", default: Object.keys(parts).join() },
    quick: { type: "boolean" },
    ...Object.fromEntries(Object.keys(FULL).map((size) => [size, { type: "string" }])),
  },
});
const { json, only, quick, ...given } = values;
const sizes = { ...(quick ? QUICK : FULL), ...given };
const options = Object.fromEntries(Object.entries(sizes).map(([name, value]) => [name, Number(value)]));
const chosen = only.split(",");
if (chosen.some((name) => !parts[name]) || Object.values(options).some((size) => !(size >= 1))) {
  console.error(`--only takes some of ${Object.keys(parts).join(",")}, and each size is a number from 1.`);
  process.exit(2);
}

const results = { cores: availableParallelism(), node: process.version };
for (const name of chosen) {
  console.error(`Measuring ${name}…`);
  const began = Date.now();
  const say = (line) => console.error(`  ${Math.round((Date.now() - began) / 1000)} s: ${line}`);
  Object.assign(results, await parts[name](options, say));
  say("Done.");
}
console.log(report(results));
if (json) console.log(JSON.stringify(results));
process.exit(0);
