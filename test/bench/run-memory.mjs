// `npm run bench:run [-- --megabytes 500]`: fails if `holdpoint run` reaches 200 MB, or loses any output.
import { parseArgs } from "node:util";
import { peakMemory, printer, SHAPES } from "./memory.mjs";
import { startHoldpoint } from "./servers.mjs";

const BOUND_MEGABYTES = 200;

const { values } = parseArgs({ options: { megabytes: { type: "string", default: "500" } } });
const printed = Number(values.megabytes) * 1e6;
const server = await startHoldpoint();
const env = { HOLDPOINT_URL: server.url, HOLDPOINT_KEY: server.key };
const cases = [...Object.keys(SHAPES).map((shape) => [shape, 0]), ["lines", 5], ["one endless line", 5]];

let failed = false;
console.log(`| ${values.megabytes} MB of | Peak memory | Time |\n| --- | --- | --- |`);
for (const [shape, readerDelayMs] of cases) {
  const args = ["run", "--task", "memory", "--", ...printer(shape, printed)];
  const { megabytes, bytes, code, seconds } = await peakMemory(args, env, { readerDelayMs });
  const name = readerDelayMs > 0 ? `${shape}, read slowly` : shape;
  console.log(`| ${name} | ${megabytes.toFixed(0)} MB | ${seconds.toFixed(1)} s |`);
  if (megabytes < BOUND_MEGABYTES && bytes === printed && code === 0) continue;
  console.error(
    `Failed: the bound is ${BOUND_MEGABYTES} MB. It passed on ${bytes} bytes and exited ${code}.`,
  );
  failed = true;
}
process.exit(failed ? 1 : 0);
