import { expect, it } from "vitest";
import { afterSend, nextTryAt, retryAfterOf } from "../../src/rules/retries.ts";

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
