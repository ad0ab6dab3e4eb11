import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished, vi } from "vitest";
import { asManyInvocations } from "./d1.ts";

export const sessionObject = (id) => env.SESSIONS.getByName(id);
export const taskObject = (id) => env.TASKS.getByName(id);
export const workspaceObject = () => env.WORKSPACE.getByName("workspace");

/** Moves the clock on for the rest of the test. Alarms keep real time, so ring them with `ring`. */
export function advanceClock(ms) {
  if (!vi.isFakeTimers()) {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() });
    onTestFinished(() => vi.useRealTimers());
  }
  vi.setSystemTime(Date.now() + ms);
}

export const ring = (object) => runDurableObjectAlarm(object);

/** Sends what the object's outbox holds, without waiting for its alarm. */
export function drain(object) {
  return runInDurableObject(object, async ({ outbox }) => {
    const sendable = () => outbox.destinations.filter((name) => !/^(gate:|job:retention)/.test(name));
    while (sendable().length > 0) {
      const sent = await asManyInvocations(() =>
        Promise.all(sendable().map((destination) => outbox.flush(destination))),
      );
      if (sent.includes(false)) return false;
    }
    return true;
  });
}

/** Resolves once this many requests are parked on the session. */
export async function parked(sessionId, count = 1) {
  const sockets = () =>
    runInDurableObject(sessionObject(sessionId), (_, state) => state.getWebSockets().length);
  await expect.poll(sockets).toBe(count);
}

/** Lets this much time pass, and rings the session's alarm. */
export async function silence(session, ms) {
  advanceClock(ms);
  await ring(sessionObject(session.id));
  await drain(sessionObject(session.id));
}

const OWN_TABLES = "select name from sqlite_master where type = 'table' and name not like '\\_%' escape '\\'";

/** Every row of D1, by table. */
export async function records() {
  const names = (await env.DB.prepare(OWN_TABLES).all()).results.map(({ name }) => name);
  const tables = await env.DB.batch(names.map((name) => env.DB.prepare(`select * from "${name}"`)));
  return Object.fromEntries(names.map((name, index) => [name, tables[index].results]));
}

/** Every row of D1 and of these objects as one text, once they have sent all that they had to. */
export async function everythingStored(...objects) {
  const rows = [];
  for (const object of objects) {
    await drain(object);
    const dump = (_, { storage: { sql, kv } }) => [
      JSON.stringify([...kv.list()]),
      ...[...sql.exec(OWN_TABLES)].map(({ name }) => [...sql.exec(`select * from "${name}"`)]),
    ];
    rows.push(await runInDurableObject(object, dump));
  }
  return JSON.stringify([rows, await records()]);
}

/** Collects what the server logs for the rest of the test. */
export function captureLogs() {
  const lines = [];
  for (const level of ["log", "info", "warn", "error"]) {
    const spy = vi.spyOn(console, level).mockImplementation((...parts) => lines.push(parts.join(" ")));
    onTestFinished(() => spy.mockRestore());
  }
  return lines;
}
