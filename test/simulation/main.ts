// `npm run simulate -- [--operations N] [--seed N] [--servers N] [--shrink]`
import { parseArgs } from "node:util";
import "../../scripts/build-assets.mjs";
import { simulate } from "./simulate.ts";

const { values } = parseArgs({
  options: {
    operations: { type: "string", default: "100000" },
    seed: { type: "string", default: "1000" },
    servers: { type: "string", default: "2" },
    shrink: { type: "boolean", default: false },
  },
});
const [operations, seed, servers] = [values.operations, values.seed, values.servers].map(Number);
if (![operations, seed, servers].every((value) => Number.isSafeInteger(value) && value > 0)) {
  console.error("--operations, --seed and --servers each take a whole number above zero.");
  process.exit(2);
}

const SEEDS_APART = 1_000_000;
const began = Date.now();
const done = Array(servers).fill(0);
const progress = setInterval(
  () => console.error(`${done.reduce((sum, count) => sum + count)} operations`),
  15_000,
);

const results = await Promise.allSettled(
  done.map((_, server) =>
    simulate({
      seed: seed + server * SEEDS_APART,
      operations: operations / servers,
      shrink: values.shrink,
      onProgress(counts) {
        done[server] = counts.operations;
      },
    }).catch((error) => {
      console.error(error.message);
      throw error;
    }),
  ),
);
clearInterval(progress);
if (results.some(({ status }) => status === "rejected")) process.exit(1);

const totals = {};
for (const [name, count] of results.flatMap(({ value }) => Object.entries(value)))
  totals[name] = (totals[name] ?? 0) + count;
for (const name of Object.keys(totals).sort()) console.log(`${String(totals[name]).padStart(8)}  ${name}`);
console.log(
  `No violation in ${totals.operations} operations, in ${Math.round((Date.now() - began) / 1000)} s.`,
);
