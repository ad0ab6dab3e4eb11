// `npm run simulate -- [--operations N] [--seeds FIRST[-LAST]] [--servers N] [--log FILE] [--shrink]`
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import "../../scripts/build-assets.mjs";
import { addCounts, buildSimulator, simulate } from "./simulate.ts";

const { values } = parseArgs({
  options: {
    operations: { type: "string" },
    seeds: { type: "string", default: "1000-" },
    servers: { type: "string", default: "2" },
    log: { type: "string" },
    shrink: { type: "boolean", default: false },
  },
});
const [, from, dash, to] = /^(\d+)(-?)(\d*)$/.exec(values.seeds) ?? [];
const first = Number(from);
const last = dash ? Number(to || Number.POSITIVE_INFINITY) : first;
const operations = Number(values.operations ?? (Number.isFinite(last) ? Number.MAX_SAFE_INTEGER : 100_000));
const servers = Number(values.servers);
if (!(first <= last && [operations, servers].every((value) => Number.isSafeInteger(value) && value > 0))) {
  console.error(
    "--operations and --servers each take a whole number above zero, and --seeds takes 7, 7-90 or 7-.",
  );
  process.exit(2);
}

const totals = { operations: 0 };
const [done, failed] = [new Set(), []];

function take({ seed, counts, violation }) {
  done.add(seed);
  if (violation) failed.push(seed);
  else addCounts(totals, counts);
}

// The seeds in the log count, and are not run again. So a run that was stopped carries on.
if (values.log && existsSync(values.log))
  for (const line of readFileSync(values.log, "utf8").split("\n").filter(Boolean)) take(JSON.parse(line));

let next = first;
/** The servers share one run of seeds. */
function* seeds() {
  while (next <= last && totals.operations < operations) {
    const seed = next++;
    if (!done.has(seed)) yield seed;
  }
}

const began = Date.now();
const summary = () =>
  `${totals.operations} operations passed in ${done.size - failed.length} scenarios. ` +
  `${failed.length > 0 ? `These seeds failed: ${failed.join(", ")}` : "No violation"}. ` +
  `This run has taken ${Math.round((Date.now() - began) / 1000)} s.`;
const progress = setInterval(() => console.error(summary()), 15_000);

const options = await buildSimulator();
await Promise.all(
  Array.from({ length: servers }, async () => {
    for await (const result of simulate(options, seeds(), values)) {
      take(result);
      if (result.violation) console.error(`Seed ${result.seed}: ${result.violation}`);
      if (values.log) appendFileSync(values.log, `${JSON.stringify(result)}\n`);
    }
  }),
);
clearInterval(progress);

for (const name of Object.keys(totals).sort()) console.log(`${String(totals[name]).padStart(9)}  ${name}`);
console.log(summary());
process.exitCode = failed.length > 0 ? 1 : 0;
