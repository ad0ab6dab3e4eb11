import { randomUUID } from "node:crypto";
import { vi } from "vitest";
import { startBotApi } from "./bot-api.ts";
import { startServer } from "./server.ts";

export const PUBLIC_URL = ["--public-url", "https://holdpoint.example.com"];

let lastId = 1000;

/** Resolves to the first truthy result. */
export const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 20 });

export const labelsOf = (message) => message.buttons.map(({ text }) => text);

/** A Telegram user's app, open on one chat and topic. */
export function phoneOn(bot, { userId = ++lastId, chatId = userId, topicId } = {}) {
  const from = { id: userId, is_bot: false, first_name: "Ben" };
  const chat =
    chatId === userId ? { id: chatId, type: "private" } : { id: chatId, type: "supergroup", title: "Ops" };
  const where = { chat, date: 1, ...(topicId && { message_thread_id: topicId, is_topic_message: true }) };
  // In a topic, a plain message arrives as a reply to the topic's first.
  const topicRoot = topicId && { message_id: topicId, ...where, from };

  const phone = {
    userId,
    chatId,
    topicId,
    messages: () =>
      bot.messages.filter((sent) => sent.chat_id === chatId && sent.message_thread_id === topicId),
    /** The newest message with this in it, once there is one. It changes as it is edited. */
    sees: (text) => until(() => phone.messages().findLast((message) => message.text.includes(text))),

    write(text, replyTo, extra = {}) {
      const reply_to_message = replyTo
        ? { message_id: replyTo.message_id, ...where, from: bot.me }
        : topicRoot;
      return bot.deliver({
        message: { message_id: ++lastId + 1e6, ...where, from, text, reply_to_message, ...extra },
      });
    },

    /** Writes, and resolves to the bot's next message. */
    async says(text, replyTo, extra) {
      const before = phone.messages().length;
      await phone.write(text, replyTo, extra);
      return (await until(() => phone.messages()[before])).text;
    },

    pressOf(message, label) {
      const data = message.buttons.find(({ text }) => text === label)?.callback_data;
      if (!data) throw new Error(`No button ${label} among ${labelsOf(message)}`);
      const shown = { message_id: message.message_id, ...where, from: bot.me };
      return { callback_query: { id: randomUUID(), from, chat_instance: "1", data, message: shown } };
    },

    /** Sends a press, and resolves to the alert that it caused, or "" for none. */
    async send(press) {
      const { id } = press.callback_query;
      Object.assign(press, await bot.deliver(press));
      await until(() => bot.toasts.has(id));
      return bot.toasts.get(id);
    },

    async press(message, label) {
      await until(() => labelsOf(message).includes(label));
      return phone.send(phone.pressOf(message, label));
    },
  };
  return phone;
}

/** The real server, with a bot connected on a fake Bot API. */
export async function startWithBot(flags) {
  const bot = await startBotApi();
  const server = await startServer({ flags, env: { HOLDPOINT_TELEGRAM_API: bot.url } });
  bot.serverUrl = server.url;
  const connected = await server.request("PUT", "/v1/telegram", { botToken: bot.token });

  async function pair(member, phone) {
    const { body } = await member.request("POST", "/v1/telegram/pairings");
    const code = new URL(body.url).searchParams.get("start");
    const greeting = await phone.says(phone.topicId ? body.command : `/start ${code}`);
    if (!greeting.startsWith("Paired")) throw new Error(greeting);
    return code;
  }

  /** Ben, paired, and an agent of his own, so that tests which share a server hear nothing of each other. */
  async function paired({ place, role, ...settings } = {}) {
    const ben = await server.addMember("Ben", { role });
    const agent = await server.addAgent("builder", { responders: [ben.id], ...settings });
    const phone = phoneOn(bot, place);
    const code = await pair(ben, phone);
    const read = async ({ id }, wait = 0) => (await agent.request("GET", `/v1/asks/${id}?wait=${wait}`)).body;

    async function ask(body) {
      const created = await agent.request("POST", "/v1/asks", body);
      if (created.status !== 201) throw new Error(JSON.stringify(created.body));
      return created.body;
    }

    /** An ask, and the message that takes its answers. */
    async function asked(body) {
      const made = await ask(body);
      return [made, await phone.sees(made.url)];
    }

    return { ben, agent, phone, code, ask, asked, read, settled: (made) => read(made, 50) };
  }

  return { bot, server, connected, pair, paired };
}
