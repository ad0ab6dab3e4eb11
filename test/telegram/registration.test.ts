import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it, onTestFinished } from "vitest";
import { advanceClock, ring } from "../support/objects.ts";
import { receiver } from "../support/receiver.ts";
import { ORIGIN, ok, workspace } from "../support/workspace.ts";

const MINUTE = 60_000;

it("backs off from a webhook that Telegram refuses, however often it is evicted, and only checks it hourly once it is taken", async () => {
  const { ada } = await workspace();
  let refusing = true;
  receiver(
    ({ event }) =>
      refusing && event.url
        ? Response.json({ ok: false, error_code: 400, description: "Bad Request: bad webhook" })
        : Response.json({ ok: true, result: { id: 1, username: "example_bot" } }),
    "https://api.telegram.org",
  );
  const bot = env.TELEGRAM.getByName("bot");
  const nextTry = () => runInDurableObject(bot, (_, { storage }) => storage.getAlarm());
  const botToken = `123456789:${"a".repeat(35)}`;
  expect(ok(await ada.put("/v1/telegram", { botToken })).lastError).toContain("bad webhook");
  await runInDurableObject(bot, (object) => object.alarm());

  advanceClock(600 * MINUTE);
  await evictDurableObject(bot);
  await runInDurableObject(bot, (object) => object.alarm());
  expect((await nextTry()) - Date.now()).toBe(60 * MINUTE);

  refusing = false;
  await ring(bot);
  expect(await nextTry()).toBeGreaterThan(Date.now() + 59 * MINUTE);
  expect(ok(await ada.get("/v1/telegram"))).toMatchObject({ mode: "webhook", lastError: null });
});

it("follows a new public URL, mends a webhook that was pointed elsewhere, and reports one that fails", async () => {
  const { ada } = await workspace();
  const info = { id: 1, username: "example_bot", url: "", pending_update_count: 0 };
  const telegram = receiver(({ event }) => {
    info.url = event.url ?? info.url;
    return Response.json({ ok: true, result: info });
  }, "https://api.telegram.org");
  const registrations = () => telegram.events().filter(({ url }) => url).length;
  const bot = env.TELEGRAM.getByName("bot");
  const check = () => runInDurableObject(bot, (object) => object.alarm());
  ok(await ada.put("/v1/telegram", { botToken: `123456789:${"b".repeat(35)}` }));
  await check();
  expect([info.url, registrations()]).toEqual([`${ORIGIN}/telegram/updates`, 1]);

  env.HOLDPOINT_PUBLIC_URL = "https://own.example.com";
  onTestFinished(() => delete env.HOLDPOINT_PUBLIC_URL);
  ok(await ada.get("/v1/me"));
  await expect.poll(() => info.url).toBe("https://own.example.com/telegram/updates");

  info.url = "https://old.example.com/telegram/updates";
  await check();
  expect([info.url, registrations()]).toEqual(["https://own.example.com/telegram/updates", 3]);

  const lastError = () => check().then(async () => ok(await ada.get("/v1/telegram")).lastError);
  Object.assign(info, { pending_update_count: 2, last_error_message: "Connection timed out" });
  expect(await lastError()).toBe(`Telegram cannot deliver to ${info.url}: Connection timed out`);
  info.pending_update_count = 0;
  expect(await lastError()).toBeNull();
  ok(await ada.delete("/v1/telegram"));
});
