// Destinations that take a connection and then say nothing.
import { startBotApi } from "../../support/bot-api.ts";
import { hangingProxy } from "../../support/hanging-proxy.ts";
import { listen } from "../../support/listener.ts";
import { slackUser, startSlack } from "../../support/slack.ts";
import { FROM, linkIn, startSmtp } from "../../support/smtp.ts";
import { choose, QUESTION, question } from "../stories.mjs";
import { secondsSince, startTrial, until } from "../trial.mjs";

const ASKS = 3;

/**
 * Each destination is `{proxy, health, has}`: what stands in front of it, its `{lastError}` as the API gives
 * it, and whether it has been told of an ask.
 */
async function outlast(trial, destinations) {
  const { load, server } = trial;
  const each = (work) => Promise.all(Object.entries(destinations).map(work));
  await each(([, { proxy }]) => proxy.hang());
  const asks = [];
  for (let count = 0; count < ASKS; count++) asks.push(await load.ask("ask", QUESTION));
  load.start([question], 3000);
  await each(async ([name, { health }]) => {
    const error = await until(`an error from ${name}`, async () => (await health()).lastError, 500);
    trial.check(
      /within \d+ seconds/.test(error),
      `the error from ${name} does not say that it hung: ${error}`,
    );
  });
  await load.stop();
  const figures = trial.checkUndelayed();

  const recoveredAt = Date.now();
  await each(async ([name, { proxy, health, has }]) => {
    proxy.recover();
    await until(`${name} to be told of every ask`, () => asks.every(has));
    await until(`${name} to be shown as working`, async () => (await health()).lastError === null, 500);
  });
  const recoverySeconds = secondsSince(recoveredAt);
  await each(([name, { proxy }]) =>
    until(`the server to close its connections to ${name} that hung`, () => proxy.hanging() === 0),
  );
  for (const ask of asks) await load.decide("answer", ask, [server.token, choose("o1")]);
  return trial.finish({ ...figures, recoverySeconds });
}

export async function webhook() {
  const bodies = [];
  const receiver = await listen((_request, body, response) => {
    bodies.push(String(body));
    response.end();
  });
  const [proxy, trial] = await Promise.all([hangingProxy(receiver.url), startTrial()]);
  const made = await trial.admin("POST", "/v1/webhooks", { url: proxy.url });
  const health = () => trial.admin("GET", `/v1/webhooks/${made.webhook.id}`);
  const has = ({ id }) => bodies.some((body) => body.includes(id));
  return outlast(trial, { "the webhook": { proxy, health, has } });
}

export async function chat() {
  const [slack, bot] = await Promise.all([startSlack(), startBotApi()]);
  const [toSlack, toTelegram] = await Promise.all([hangingProxy(slack.url), hangingProxy(bot.url)]);
  const trial = await startTrial({
    env: { HOLDPOINT_SLACK_API: toSlack.url, HOLDPOINT_TELEGRAM_API: toTelegram.url },
  });
  const { admin, server } = trial;
  const user = slackUser(slack);
  slack.serverUrl = server.url;
  await admin("PUT", "/v1/slack", { botToken: slack.botToken, signingSecret: slack.signingSecret });
  await user.types((await admin("POST", "/v1/slack/pairings")).command);
  await admin("PUT", "/v1/telegram", { botToken: bot.token });
  const code = new URL((await admin("POST", "/v1/telegram/pairings")).url).searchParams.get("start");
  const [from, chat] = [
    { id: 7, is_bot: false, first_name: "Ada" },
    { id: 7, type: "private" },
  ];
  await bot.deliver({ message: { message_id: 1, date: 1, chat, from, text: `/start ${code}` } });
  await until("Telegram to pair", () => bot.messages.length > 0);

  const destination = (proxy, service, messages) => ({
    proxy,
    health: async () => (await admin("GET", `/v1/${service}/pairings`)).items[0],
    has: ({ url }) => JSON.stringify(messages).includes(url),
  });
  return outlast(trial, {
    Slack: destination(toSlack, "slack", slack.messages),
    Telegram: destination(toTelegram, "telegram", bot.messages),
  });
}

export async function mail() {
  const [smtp, trial] = await Promise.all([startSmtp({ disabledCommands: ["STARTTLS"] }), startTrial()]);
  const proxy = await hangingProxy(smtp.url);
  const address = "ada@example.com";
  await trial.admin("PUT", "/v1/email", { url: proxy.url, from: FROM });
  await trial.admin("PUT", "/v1/me/email", { address });
  const confirmation = await until("the mail that confirms an address", () => smtp.to(address)[0]);
  const code = linkIn(confirmation, "Confirm this address").split("/").at(-1);
  await trial.admin("POST", "/v1/email/confirm", { code });
  const health = () => trial.admin("GET", "/v1/me/email");
  const has = ({ url }) => smtp.to(address).some(({ text }) => text.includes(url));
  return outlast(trial, { "the mail server": { proxy, health, has } });
}
