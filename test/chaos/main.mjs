// `npm run chaos [-- --only kills,disk --kills 20]`: runs each scenario on a server of its own, and checks what
// that had acknowledged. The last line is the figures, as JSON.
import { parseArgs } from "node:util";
import { kills, runtime } from "./scenarios/crashes.mjs";
import { crowd } from "./scenarios/crowd.mjs";
import { disk } from "./scenarios/disk.mjs";
import { chat, mail, webhook } from "./scenarios/hangs.mjs";
import { pages } from "./scenarios/pages.mjs";
import { terminal } from "./scenarios/terminal.mjs";
import { secondsSince } from "./trial.mjs";

/** Those in one group run side by side, since they mostly wait for timeouts. */
const GROUPS = [
  { kills },
  { runtime },
  { disk },
  { webhook, chat, mail },
  { crowd },
  { pages },
  { terminal },
];
const NAMES = GROUPS.flatMap(Object.keys);

const { values } = parseArgs({
  options: { only: { type: "string", default: NAMES.join() }, kills: { type: "string", default: "20" } },
});
const wanted = values.only.split(",");
if (!wanted.every((name) => NAMES.includes(name)) || !/^[1-9]\d*$/.test(values.kills)) {
  console.error(`--only takes some of ${NAMES.join()}, and --kills a whole number above 0.`);
  process.exit(2);
}

const results = {};

async function run([name, scenario]) {
  const began = Date.now();
  const { figures, faults } = await scenario({ kills: Number(values.kills) }).catch((error) => ({
    faults: [error.stack],
  }));
  results[name] = { ...figures, seconds: secondsSince(began), faults: faults.length };
  const line = Object.entries(results[name]).map((figure) => figure.join(" "));
  console.log(`${name}: ${line.join(", ")}`);
  for (const fault of faults.slice(0, 20)) console.log(`FAULT in ${name}: ${fault}`);
}

for (const group of GROUPS)
  await Promise.all(
    Object.entries(group)
      .filter(([name]) => wanted.includes(name))
      .map(run),
  );
console.log(JSON.stringify(results));
process.exit(Object.values(results).every(({ faults }) => faults === 0) ? 0 : 1);
