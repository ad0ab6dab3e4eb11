// `npm run chaos`: kills the server with SIGKILL under load, then checks what it had acknowledged.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { call } from "../bench/http.mjs";
import { startHoldpoint } from "../bench/servers.mjs";
import { findFaults } from "./audit.mjs";
import { Load } from "./load.mjs";
import { startReceiver } from "./receiver.mjs";

const { values } = parseArgs({ options: { kills: { type: "string", default: "20" } } });
const kills = Number(values.kills);
const SETTLING_MS = 8 * 60_000;

const server = await startHoldpoint("--allow-private-webhooks");
const load = new Load(server);
const receiver = await startReceiver((resume) => load.raceFor(resume));
const { secret } = await call(server.url, "POST", "/v1/webhooks", {
  token: server.token,
  body: { url: receiver.url },
});
receiver.trust(secret);

load.start();
for (let kill = 1; kill <= kills; kill++) {
  await sleep(1000 + Math.random() * 2000);
  await server.signal("SIGKILL");
  await server.start();
  console.error(
    `Kill ${kill} of ${kills}: ${load.asks.size} asks acknowledged, ${load.retries} requests sent again.`,
  );
}
await load.stop();

// What the last kill interrupted is still on its way, so faults count only if they last.
let faults;
for (const deadline = Date.now() + SETTLING_MS; ; await sleep(3000)) {
  faults = await findFaults(server, load, receiver);
  if (faults.length === 0 || Date.now() > deadline) break;
  console.error(`Waiting for ${faults.length} things to arrive, such as: ${faults[0]}`);
}

const figures = {
  kills,
  asks: load.asks.size,
  answers: load.winners.size,
  resumedTasks: load.resumed.size,
  webhooks: receiver.events.size,
  webhooksRepeated: receiver.repeats,
  requestsSentAgain: load.retries,
  faults: faults.length,
};
for (const fault of faults.slice(0, 50)) console.log(`FAULT ${fault}`);
console.log(JSON.stringify(figures));
process.exit(faults.length === 0 && load.resumed.size > 0 && load.retries > 0 ? 0 : 1);
