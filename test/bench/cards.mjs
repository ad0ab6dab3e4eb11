// What the largest legal asks cost to take, show and approve: `npm run bench:cards`. `-- keys` runs those
// with that word in their name. It reads the CPU time of workerd's one JavaScript thread, so it needs Linux.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BLANK } from "../../src/chat/card/draft.ts";
import { wordingOf } from "../../src/delivery/wording.ts";
import { openMessages } from "../../src/telegram/card/messages.ts";
import { EDITS, LARGE_ASKS } from "../support/large-asks.ts";
import { startBystander } from "./bystander.mjs";
import { call, send } from "./http.mjs";
import { startHoldpoint } from "./servers.mjs";
import { median } from "./statistics.mjs";

const ROUNDS = 3;
const TARGET = { ms: 100, bytes: 1_000_000 };
/** By now a change has been written to D1 too. */
const RECORDS_MS = 700;

const server = await startHoldpoint();
const { url, token, key } = server;
const cookie = await server.signIn();
const bystander = startBystander({ url, token });
const schedule = `/proc/${server.runtimePid()}/schedstat`;
const cpuMs = () => Number(readFileSync(schedule, "utf8").split(" ")[0]) / 1e6;

/** Until the records have caught up, so that no request is charged for the one before. */
async function quiet() {
  for (let before = 0; cpuMs() - before > 2; await sleep(250)) before = cpuMs();
}

/** Two ways to time a request. Each starts, and gives a function that ends it. */
const clocks = {
  cpu() {
    const before = cpuMs();
    return () => cpuMs() - before;
  },
  async stall(method) {
    const longestWait = await bystander.watch();
    return () => sleep(method === "GET" ? 0 : RECORDS_MS).then(longestWait);
  },
};
let clock = clocks.cpu;

async function measure(method, path, options) {
  const stop = await clock(method);
  const { status, body } = await send(url, method, path, options);
  const ms = await stop();
  if (status >= 300) throw new Error(`${method} ${path}: ${status} ${JSON.stringify(body).slice(0, 300)}`);
  if (method !== "GET") await quiet();
  return { ms, body, bytes: typeof body === "string" ? Buffer.byteLength(body) : 0 };
}

async function repeated(run) {
  const runs = [];
  for (let round = 0; round < ROUNDS; round++) runs.push(await run(round));
  return { ms: Math.round(median(runs.map(({ ms }) => ms))), bytes: runs[0].bytes };
}

const post = (path, options) =>
  measure("POST", path, { ...options, headers: { "idempotency-key": randomUUID() } });
const page = (pathOf) => repeated((round) => measure("GET", pathOf(round), { headers: { cookie } }));

/** Wording a notification is no request, so it is timed here, in Node. */
const here = (work) =>
  repeated(async () => {
    const before = process.threadCpuUsage();
    await work();
    const { user, system } = process.threadCpuUsage(before);
    return { ms: (user + system) / 1000, bytes: 0 };
  });

let made = 0;

/** The server remembers the last large calls, so no two asks or edits here have the same. */
const distinct = (args) => ({ ...args, made: made++ });

async function costsOf(request) {
  const task = `task-${made++}`;
  const body = { ...request, task, ...(request.kind !== "assist" && { session: task }) };
  const all = [];
  const askAll = () =>
    repeated(async () => {
      const tool = body.tool && { ...body.tool, arguments: distinct(body.tool.arguments) };
      const run = await post("/v1/asks", { token: key, body: { ...body, tool } });
      all.push(run.body);
      return run;
    });
  const newest = (round) => all.at(round - ROUNDS);
  const card = () => page((round) => `/asks/${newest(round).id}`);
  const costs = {
    ask: await askAll(),
    card: await card(),
    inbox: await page(() => "/"),
    session: await page(() => `/sessions/${all[0].session.id}`),
    task: await page(() => `/tasks/${task}`),
    runs: await page(() => "/runs"),
  };
  if (clock === clocks.cpu) {
    const [ask] = all;
    costs.chat = await here(() => openMessages(ask, BLANK));
    costs.mail = await here(() =>
      wordingOf({ type: "ask.created", ask: { agent: ask.agent, content: ask } }),
    );
  }
  for (const [how, edit] of Object.entries(request.tool && !request.tool.schema ? EDITS : {})) {
    if (costs.edited) await askAll();
    costs[how] = await repeated((round) => {
      const { id, tool } = newest(round);
      return post(`/v1/asks/${id}/answer`, {
        token,
        body: { action: "approve", arguments: edit(tool.arguments) },
      });
    });
    costs.edited ??= await card();
  }
  for (const { id } of all) await call(url, "POST", `/v1/asks/${id}/redact`, { token });
  await quiet();
  return costs;
}

const isMiss = ({ ms, bytes }) => ms > TARGET.ms || bytes > TARGET.bytes;
const chosen = Object.entries(LARGE_ASKS).filter(([name]) => new RegExp(process.argv[2] ?? "").test(name));

async function report(title) {
  const table = {};
  let misses = 0;
  for (const [name, make] of chosen) {
    const costs = Object.entries(await costsOf(make()));
    misses += costs.filter(([, cost]) => isMiss(cost)).length;
    table[name] = {
      ...Object.fromEntries(costs.map(([step, { ms }]) => [step, ms])),
      "largest page, KB": Math.round(Math.max(...costs.map(([, cost]) => cost.bytes)) / 1000),
    };
  }
  console.log(`${title}, the median of ${ROUNDS}. Each list holds ${ROUNDS} such asks.`);
  console.table(table);
  console.log(`${misses} over the target of ${TARGET.ms} ms and 1 MB.`);
  return misses;
}

await costsOf(LARGE_ASKS["a call of 45,000 keys"]());
const slow = await report("Milliseconds of CPU");
clock = clocks.stall;
const stalled = await report("The longest that another user's request took, in milliseconds");
process.exit(slow + stalled === 0 ? 0 : 1);
