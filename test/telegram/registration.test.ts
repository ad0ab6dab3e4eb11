import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { advanceClock, ring } from "../support/objects.ts";
import { receiver } from "../support/receiver.ts";
import { ok, workspace } from "../support/workspace.ts";

const MINUTE = 60_000;

it("backs off from a webhook that Telegram refuses, however often it is evicted, and rests once it is taken", async () => {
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
  expect(ok(await ada.get("/v1/telegram"))).toMatchObject({ mode: "webhook", lastError: null });
  expect(await nextTry()).toBeNull();
});
