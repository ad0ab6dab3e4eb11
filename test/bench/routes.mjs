// How long raising an ask takes when it is routed to 500 people, against one: `npm run bench:routes`.
import { call, inParallel } from "./http.mjs";
import { startHoldpoint } from "./servers.mjs";
import { median, round } from "./statistics.mjs";

const PEOPLE = 500;
const ROUNDS = 200;
const TARGET = 1.5;

const server = await startHoldpoint();
const admin = (method, path, body) => call(server.url, method, path, { token: server.token, body });

const members = [];
await inParallel(PEOPLE, 4, async (index) => {
  members.push((await admin("POST", "/v1/members", { name: `Member ${index}` })).member.id);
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
process.exit(many / one <= TARGET ? 0 : 1);
