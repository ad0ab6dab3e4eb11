import { once } from "node:events";
import { expect, it, onTestFinished, vi } from "vitest";
import { afterSend, nextTryAt, retryAfterOf } from "../../src/rules/retries.ts";
import { slackApi } from "../../src/slack/api.ts";
import { botApi, explain } from "../../src/telegram/api.ts";
import { listen } from "../support/listener.ts";

const retryPolicy = { longestDelay: 60_000, giveUpAfter: 600_000 };

it("waits about as long as the failure has lasted, within its bounds", () => {
  const delayAt = (now, retryAfter) => nextTryAt(retryPolicy, { since: 0, retryAfter }, now, 0) - now;
  expect([0, 20_000, 200_000, 590_000].map((now) => delayAt(now))).toEqual([3000, 20_000, 60_000, 10_000]);
  expect([delayAt(0, 90_000), delayAt(0, 1e12)]).toEqual([90_000, 600_000]);
  expect(nextTryAt(retryPolicy, { since: 0 }, 600_000, 0)).toBeNull();
});

it("reads Retry-After as seconds or a date, and ignores the rest", () => {
  const headers = ["30", new Date(5000).toUTCString(), "0", "-5", "soon", null];
  expect(headers.map((header) => retryAfterOf(header, 1000))).toEqual([
    30_000,
    4000,
    ...Array(4).fill(undefined),
  ]);
});

it("lets a burst through at once, and then one send an interval", () => {
  const times = [];
  for (let now = 100_000, readyAt = 0; times.length < 5; now = Math.max(now, readyAt)) {
    times.push(now - 100_000);
    readyAt = afterSend({ burst: 3, interval: 1000 }, readyAt, now);
  }
  expect(times).toEqual([0, 0, 0, 1000, 2000]);
});

it.each([
  ["Slack", async (url) => (await slackApi({ HOLDPOINT_SLACK_API: url }, "token")("auth.test")).error],
  ["Telegram", async (url) => explain(await botApi({ HOLDPOINT_TELEGRAM_API: url }, "token")("getMe", {}))],
])("says that %s hung, and lets go of the connection", async (name, errorOf) => {
  const arrived = Promise.withResolvers();
  const { url } = await listen((request) => arrived.resolve(request.socket));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const error = errorOf(url);
  const closed = once(await arrived.promise, "close");
  vi.advanceTimersByTime(15_000);
  expect(await error).toBe(`${name} did not answer within 15 seconds.`);
  await closed;
});
