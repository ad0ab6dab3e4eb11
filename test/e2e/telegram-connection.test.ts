import { beforeAll, describe, expect, it } from "vitest";
import { refusal } from "../support/bot-api.ts";
import { filesHolding } from "../support/data-folder.ts";
import { labelsOf, PUBLIC_URL, phoneOn, startWithBot, until } from "../support/telegram.ts";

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

describe("whichever way updates arrive, the bot", () => {
  it.concurrent("waits as long as a 429 says, and meanwhile delays nobody else", async () => {
    const [slow, other] = [await paired(), await paired()];
    const tries = () => bot.calls.filter(({ chat_id }) => chat_id === slow.phone.chatId).slice(1);
    bot.troubles.set(slow.phone.chatId, () => refusal(429, "Too Many Requests", { retry_after: 2 }));
    const asks = [await slow.ask(shipIt), await slow.ask(shipIt)];
    await until(() => tries().length > 0);
    await other.asked(shipIt);
    bot.troubles.delete(slow.phone.chatId);
    for (const { url } of asks) await slow.phone.sees(url);
    expect(tries()[1].at - tries()[0].at).toBeGreaterThanOrEqual(2000);
    expect(slow.phone.messages()).toHaveLength(3);
  });

  it.concurrent("keeps asks for a chat that has blocked the bot, and says so", async () => {
    const { phone, ask, ben } = await paired();
    bot.troubles.set(phone.chatId, () => refusal(403, "Forbidden: bot was blocked by the user"));
    const { url } = await ask(shipIt);
    await until(async () =>
      (await ben.request("GET", "/v1/telegram/pairings")).body.items[0].lastError?.includes("blocked"),
    );
    bot.troubles.delete(phone.chatId);
    await phone.write("/start");
    expect(labelsOf(await phone.sees(url))).toEqual(["Yes", "No"]);
  });

  it.concurrent("follows a group that becomes a supergroup", async () => {
    const chatId = -Math.floor(Math.random() * 1e9);
    const { phone, ask, settled } = await paired({ place: { chatId } });
    const moved = phoneOn(bot, { chatId: chatId - 1e12, userId: phone.userId });
    bot.troubles.set(chatId, () =>
      refusal(400, "Bad Request: group chat was upgraded", { migrate_to_chat_id: moved.chatId }),
    );
    const made = await ask(shipIt);
    await moved.press(await moved.sees(made.url), "Yes");
    expect((await settled(made)).status).toBe("answered");
  });

  it.concurrent("tells apart options that share a label or are too long for a button", async () => {
    const { phone, asked, settled } = await paired();
    const options = [
      { label: "Same", description: "first" },
      { id: "é".repeat(200), label: "Same" },
      "🚀".repeat(500),
    ];
    const [ask, message] = await asked({ question: "Which?", options });
    await phone.press(message, "2. Same");
    expect((await settled(ask)).outcome.answers.q1.selected).toEqual(["é".repeat(200)]);
  });

  it.concurrent("takes a redacted ask's words out of the chat", async () => {
    const { phone, asked } = await paired();
    const [ask] = await asked({ ...shipIt, context: "private ".repeat(1000) });
    await server.request("POST", `/v1/asks/${ask.id}/redact`);
    await until(() => !JSON.stringify(phone.messages()).includes("private"));
    expect(
      phone
        .messages()
        .slice(1)
        .map(({ text }) => text),
    ).toEqual(Array(3).fill("This ask has been erased."));
  });

  it.concurrent("sends an ask again on /open, or when its message has been deleted", async () => {
    const { phone, asked, settled } = await paired();
    const [ask, first] = await asked(shipIt);
    first.deleted = true;
    await until(async () => (await phone.says("/open")).includes("Ship it?"));
    expect(await phone.press(first, "Yes")).toContain("out of date");
    await phone.press(await phone.sees(ask.url), "No");
    expect((await settled(ask)).outcome.answers.q1.labels).toEqual(["No"]);
  });

  it.concurrent("takes the buttons from a former responder, and gives them back with the role", async () => {
    const { phone, asked, settled, agent, ben } = await paired();
    const [ask, message] = await asked(shipIt);
    const setResponders = (responders) => server.request("PATCH", `/v1/agents/${agent.id}`, { responders });
    await setResponders([]);
    expect(await phone.press(message, "Yes")).toContain("no longer yours");
    expect(await phone.sees("no longer yours")).toBe(message);
    expect(message.buttons).toEqual([]);
    await setResponders([ben.id]);
    await phone.write("/open");
    await phone.press(await phone.sees("Ship it?"), "No");
    expect((await settled(ask)).outcome.answers.q1.labels).toEqual(["No"]);
  });

  it.concurrent("spends a pairing link once", async () => {
    const { code } = await paired();
    expect(await phoneOn(bot).says(`/start ${code}`)).toContain("has been used");
  });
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
