import { setTimeout as sleep } from "node:timers/promises";
import { QUESTION, YES } from "./contestants.mjs";
import { addHistory } from "./history.mjs";
import { call, send } from "./http.mjs";
import { startHoldpoint } from "./servers.mjs";
import { median, round } from "./statistics.mjs";

const SMALL = 10_000;
const OPEN_ASKS = 20;
const TASK = "PROJ-1";

/** A server with a day's work in view, and a long history behind it. */
async function serverWith(settled) {
  const server = await startHoldpoint();
  const { url, key, token } = server;
  const ask = () =>
    call(url, "POST", "/v1/asks", { token: key, body: { ...QUESTION, task: TASK, session: "today" } });
  let answered;
  for (let index = 0; index < OPEN_ASKS; index++) {
    answered = await call(url, "POST", `/v1/asks/${(await ask()).id}/answer`, { token, body: YES });
    await ask();
  }
  const signIn = await send(url, "POST", new URL(server.signInUrl).pathname, {
    headers: { origin: url, "sec-fetch-site": "same-origin" },
  });
  server.cookie = signIn.headers["set-cookie"].map((cookie) => cookie.split(";")[0]).join("; ");
  await sleep(1500);
  await server.signal("SIGTERM");
  const records = server.records({});
  addHistory(records, answered, settled);
  const { bytes } = records
    .prepare("select page_count * page_size as bytes from pragma_page_count, pragma_page_size")
    .get();
  records.close();
  return Object.assign(await server.start(), { bytesPerAsk: Math.round(bytes / settled) });
}

const requests = {
  Inbox: [200, ({ url, cookie }) => send(url, "GET", "/", { headers: { cookie } })],
  "Task page": [200, ({ url, cookie }) => send(url, "GET", `/tasks/${TASK}`, { headers: { cookie } })],
  Gate: [
    409,
    ({ url, key }) =>
      send(url, "POST", "/v1/sessions", { token: key, body: { task: TASK, name: "refused" } }),
  ],
};

/** The same requests, turn about, to a server with a short history and to one with a long one. */
export async function measureScale({ settled, requests: count }, say) {
  const servers = { small: await serverWith(SMALL), large: await serverWith(settled) };
  say(`${settled} settled asks are stored.`);
  const times = {};
  for (const [name, [expected, request]] of Object.entries(requests)) {
    const samples = { small: [], large: [] };
    for (let index = 0; index < count; index++) {
      for (const [size, server] of Object.entries(servers)) {
        const began = performance.now();
        const { status } = await request(server);
        if (status !== expected) throw new Error(`${name} answered ${status}.`);
        samples[size].push(performance.now() - began);
      }
    }
    const [small, large] = [median(samples.small), median(samples.large)];
    times[name] = { small: round(small), large: round(large), ratio: round(large / small) };
  }
  for (const server of Object.values(servers)) server.discard();
  return { scale: { small: SMALL, large: settled, bytesPerAsk: servers.large.bytesPerAsk, times } };
}
