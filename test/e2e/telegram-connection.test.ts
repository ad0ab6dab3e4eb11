import { beforeAll, expect, it } from "vitest";
import { refusal } from "../support/bot-api.ts";
import { filesHolding } from "../support/data-folder.ts";
import { PUBLIC_URL, phoneOn, startWithBot, until } from "../support/telegram.ts";

const shipIt = { question: "Ship it?", options: ["Yes", "No"] };
const flags = [];
let bot, server, paired, pair, scene;

const status = async () => (await server.request("GET", "/v1/telegram")).body;
const polls = () => bot.calls.filter(({ method }) => method === "getUpdates");

async function restartWith(given) {
  flags.splice(0, flags.length, ...given);
  await server.kill9();
  await server.restart();
}

async function roundTrip() {
  const [ask, message] = await scene.asked(shipIt);
  await scene.phone.press(message, "Yes");
  return (await scene.settled(ask)).status;
}

beforeAll(async () => {
  ({ bot, server, paired, pair } = await startWithBot(flags));
  scene = await paired();
});

it("keeps the bot's token sealed, and refuses one that Telegram does not know", async () => {
  const wrong = await server.request("PUT", "/v1/telegram", { botToken: `${bot.token}x` });
  expect(wrong).toMatchObject({ status: 422, body: { errors: [{ path: "botToken" }] } });
  const audit = (await server.request("GET", "/v1/audit?type=telegram.connected")).body;
  expect(audit.items).toHaveLength(1);
  expect(JSON.stringify([wrong.body, await status(), audit]) + server.logs()).not.toContain(bot.token);
  expect(filesHolding(server.data, bot.token)).toEqual([]);
  expect(filesHolding(server.data, "example_bot")).not.toEqual([]);
});

it("refuses to pair an anonymous admin, whom any admin could speak as", async () => {
  const { command } = (await scene.ben.request("POST", "/v1/telegram/pairings")).body;
  const from = { id: 99, is_bot: true, first_name: "Group" };
  expect(await phoneOn(bot, { chatId: -99 }).says(command, null, { from })).toContain("anonymous");
});

it("decides nothing while the workspace has closed this door", async () => {
  const [ask, message] = await scene.asked(shipIt);
  await server.request("PATCH", "/v1/settings", { doors: ["web"] });
  expect(await scene.phone.press(message, "Yes")).toContain("Use web instead");
  expect((await scene.read(ask)).status).toBe("pending");
  await server.request("PATCH", "/v1/settings", { doors: ["web", "api", "telegram"] });
});

it("sends a link when Telegram refuses an ask's own text", async () => {
  const refusals = [refusal(400, "Bad Request: ENTITIES_TOO_LONG")];
  bot.troubles.set(scene.phone.chatId, (method) => method === "sendMessage" && refusals.pop());
  const [, message] = await scene.asked(shipIt);
  expect([message.text, message.buttons]).toEqual([expect.stringContaining("Answer on the web"), []]);
});

it("does not spin when getUpdates returns at once", async () => {
  bot.holdsPolls = false;
  await scene.phone.says("/help");
  const before = polls().length;
  await until(() => polls().length >= before + 4);
  bot.holdsPolls = true;
  expect(polls()[before + 3].at - polls()[before].at).toBeGreaterThan(500);
});

it("loses no ask and no press to an outage or to kill -9", async () => {
  const [first, message] = await scene.asked({
    questions: [shipIt, { question: "Sure?", options: ["Very", "No"] }],
  });
  await scene.phone.press(message, "Yes");
  await scene.phone.press(message, "Very");
  await scene.phone.sees("Review");
  await bot.down();
  const second = await scene.ask(shipIt);
  await until(async () => (await status()).lastError);
  await server.kill9();
  await bot.deliver(scene.phone.pressOf(message, "Submit"));
  await server.restart();
  await bot.up();
  expect((await scene.settled(first)).outcome.answers.q2.labels).toEqual(["Very"]);
  await scene.phone.sees(second.url);
  await until(async () => (await status()).lastError === null);
});

it("moves to a webhook when a restart adds a public URL, and takes nothing without its secret", async () => {
  await restartWith(PUBLIC_URL);
  await until(async () => (await status()).mode === "webhook");
  expect(bot.webhook.url).toBe("https://holdpoint.example.com/telegram/updates");
  const [ask, message] = await scene.asked(shipIt);
  const forged = { update_id: 1, ...scene.phone.pressOf(message, "Yes") };
  for (const secret of ["", "guess"]) expect(await bot.callWebhook(forged, secret)).toBe(401);
  expect((await scene.read(ask)).status).toBe("pending");
  // Its id is lower than any before it, which must not make it look old.
  expect(await bot.callWebhook(forged, bot.webhook.secret)).toBe(200);
  expect((await scene.read(ask)).status).toBe("answered");
  expect(await bot.callWebhook({ update_id: 2, poll: {} }, bot.webhook.secret)).toBe(200);
});

it.each([
  ["removes the public URL", []],
  ["gives a public URL that Telegram refuses", ["--public-url", "http://holdpoint.example.com"]],
])("polls when a restart %s", async (_name, given) => {
  await restartWith(given);
  await until(() => bot.webhook === null);
  expect(await roundTrip()).toBe("answered");
  expect((await status()).mode).toBe("polling");
});

it("keeps pairings for a new token of the same bot, and undoes them when the bot goes", async () => {
  const pairings = async () => (await scene.ben.request("GET", "/v1/telegram/pairings")).body.items;
  bot.token += "new";
  await server.request("PUT", "/v1/telegram", { botToken: bot.token });
  expect(await roundTrip()).toBe("answered");
  await pair(scene.ben, scene.phone);
  expect(await pairings()).toMatchObject([{ user: "Ben", group: null, topicId: null }]);
  expect((await server.request("DELETE", "/v1/telegram")).body.connected).toBe(false);
  expect(await pairings()).toEqual([]);
  expect((await scene.ben.request("POST", "/v1/telegram/pairings")).status).toBe(404);
});
