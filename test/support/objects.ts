import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished, vi } from "vitest";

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
      const sent = await Promise.all(sendable().map((destination) => outbox.flush(destination)));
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
