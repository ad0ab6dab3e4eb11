import { expect, vi } from "vitest";
import { Holdpoint } from "../../src/client/index.ts";

/** SDK clients that ignore the developer's own environment. */
export const clientFor = (server, credential, options = {}) =>
  new Holdpoint({ url: server.url, key: credential, session: null, task: null, ...options });

/** Repeats a check until it passes. Unlike `expect.poll`, it works in concurrent tests. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/** Waits until exactly `count` pending asks match, and gives them oldest first. */
export async function pendingAsks(member, query, count = 1) {
  let asks = [];
  const read = async () => {
    const { items } = await member.asks.list({ status: "pending", ...query });
    // A list may be a moment behind.
    asks = (await Promise.all(items.map(({ id }) => member.asks.get(id)))).filter(
      ({ status }) => status === "pending",
    );
    return asks;
  };
  await eventually(async () => expect(await read()).toHaveLength(count));
  return asks.reverse();
}

export const reply = (member, ask, text) =>
  member.asks.answer(
    ask.id,
    ask.kind === "assist" ? { action: "answer", text } : { action: "answer", answers: { q1: { text } } },
  );

export const choose = (member, ask, option, more = {}) =>
  member.asks.answer(ask.id, { action: "answer", answers: { q1: { selected: [option] } }, ...more });
