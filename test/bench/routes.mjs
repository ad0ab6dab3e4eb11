// How long raising an ask takes when it is routed to 500 people, against one, and how long it takes to tell
// them all: `npm run bench:routes`. `-- 50` makes it 50 people.
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../support/listener.ts";
import { pushBrowser } from "../support/push-browser.ts";
import { call, inParallel } from "./http.mjs";
import { startHoldpoint } from "./servers.mjs";
import { median, round } from "./statistics.mjs";

const PEOPLE = Number(process.argv[2] ?? 500);
const ROUNDS = 200;
const TARGET = 1.5;

const server = await startHoldpoint("--allow-private-webhooks");
const admin = (method, path, body) => call(server.url, method, path, { token: server.token, body });

const members = [];
const codes = [];
await inParallel(PEOPLE, 4, async (index) => {
  const { member, signInUrl } = await admin("POST", "/v1/members", { name: `Member ${index}` });
  members.push(member.id);
  codes.push(signInUrl.split("/").at(-1));
});
const groups = { one: members.slice(0, 1), many: members };
for (const [name, ids] of Object.entries(groups)) await admin("POST", "/v1/groups", { name, members: ids });
await admin("PATCH", `/v1/agents/${server.agent.id}`, { groups: Object.keys(groups) });

const times = { one: [], many: [] };
for (let turn = 0; turn < ROUNDS; turn++) {
  for (const name of turn % 2 ? ["one", "many"] : ["many", "one"]) {
    const route = { to: [`group:${name}`] };
    const body = {
      kind: "approval",
      session: `${name}-${turn >> 6}`,
      tool: { name: "refund", arguments: { turn } },
      route,
    };
    const began = performance.now();
    await call(server.url, "POST", "/v1/asks", { token: server.key, body });
    times[name].push(performance.now() - began);
  }
}

const [one, many] = [median(times.one), median(times.many)];
console.log(`Median of ${ROUNDS} asks: ${round(one)} ms to one person, ${round(many)} ms to ${PEOPLE}.`);
console.log(`Ratio: ${round(many / one)} (target: at most ${TARGET}).`);

const pushes = [];
const service = await listen((request, _body, response) => {
  pushes.push(request.url);
  response.writeHead(201).end();
});
await inParallel(PEOPLE, 4, async (index) => {
  const { token } = await call(server.url, "POST", "/v1/sign-in", {
    body: { code: codes[index], scope: "admin" },
  });
  const { subscription } = await pushBrowser(`${service.url}/${index}`);
  await call(server.url, "POST", "/v1/push/subscriptions", { token, body: subscription });
});
const raisedAt = performance.now();
const body = { question: "Ship it?", route: { to: ["group:many"] } };
await call(server.url, "POST", "/v1/asks", { token: server.key, body });
const told = () => new Set(pushes).size;
while (told() < PEOPLE && performance.now() - raisedAt < 120_000) await sleep(20);
const seconds = round((performance.now() - raisedAt) / 1000);
console.log(`Told ${told()} of ${PEOPLE} people, with ${pushes.length} pushes, in ${seconds} s.`);
process.exit(many / one <= TARGET && told() === PEOPLE ? 0 : 1);
