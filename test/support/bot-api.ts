import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { ApiError, ApiMethods, Opts, Update } from "@grammyjs/types";
import { listen } from "./listener.ts";

type Content = Opts<never>["sendMessage"] | Opts<never>["editMessageText"];

export function refusal(
  error_code: number,
  description: string,
  parameters?: ApiError["parameters"],
): ApiError {
  return { ok: false, error_code, description, parameters };
}

const bad = (why: string) => refusal(400, `Bad Request: ${why}`);

/** What Telegram would keep of a message, or its refusal. */
function checked({ text = "", entities = [], parse_mode, reply_markup }: Content) {
  const buttons =
    reply_markup && "inline_keyboard" in reply_markup ? reply_markup.inline_keyboard.flat() : [];
  if (!text.trim()) throw bad("message text is empty");
  if (text.length > 4096) throw bad("message is too long");
  if (!text.isWellFormed()) throw bad("text must be encoded in UTF-8");
  if (parse_mode && /<(?!\/?(b|i|code|pre)>)|&(?!(lt|gt|amp|quot);)/.test(text))
    throw bad("can't parse entities");
  for (const { offset, length } of entities) {
    const inside =
      length > 0 && offset + length <= text.length && text.slice(offset, offset + length).isWellFormed();
    if (!inside) throw bad("can't parse entities");
  }
  if (buttons.length > 100) throw bad("reply markup is too long");
  for (const button of buttons) {
    const bytes = "callback_data" in button ? Buffer.byteLength(button.callback_data) : 0;
    if (!button.text || bytes < 1 || bytes > 64) throw bad("BUTTON_DATA_INVALID");
  }
  return { text: text.trim(), entities: entities.slice(0, 100), buttons };
}

/** A Bot API on loopback, with the documented limits on text, buttons and messages a second. */
export async function startBotApi() {
  const news = new EventEmitter().setMaxListeners(0);
  const readyAt = new Map<unknown, number>();
  let unconfirmed: Update[] = [];
  let lastUpdateId = 100;

  function throttle(chatId: unknown) {
    const now = Date.now();
    const at = Math.max(readyAt.get(chatId) ?? 0, now - 40_000);
    if (at > now) throw refusal(429, "Too Many Requests", { retry_after: Math.ceil((at - now) / 1000) });
    readyAt.set(chatId, at + 1000);
  }

  const methods = {
    getMe: () => fake.me,
    setWebhook({ url, secret_token = "" }) {
      if (!url.startsWith("https://")) throw bad("bad webhook: An HTTPS URL must be provided for webhook");
      if (!/^[\w-]{1,256}$/.test(secret_token)) throw bad("secret token contains unallowed characters");
      fake.webhook = { url, secret: secret_token };
      return true;
    },
    getWebhookInfo: () => ({ url: fake.webhook?.url ?? "", pending_update_count: 0 }),
    deleteWebhook() {
      fake.webhook = null;
      return true;
    },
    async getUpdates({ offset = 0, timeout = 0 } = {}) {
      if (fake.webhook) throw refusal(409, "Conflict: can't use getUpdates method while webhook is active");
      unconfirmed = unconfirmed.filter(({ update_id }) => update_id >= offset);
      if (unconfirmed.length === 0 && fake.holdsPolls)
        await once(news, "update", { signal: AbortSignal.timeout(timeout * 1000) }).catch(() => {});
      return unconfirmed;
    },
    sendMessage(sent) {
      throttle(sent.chat_id);
      const message = { message_id: fake.messages.length + 1, ...sent, ...checked(sent) };
      fake.messages.push(message);
      return { message_id: message.message_id, date: 1, chat: { id: sent.chat_id }, text: message.text };
    },
    editMessageText(edit) {
      throttle(edit.chat_id);
      const message = fake.messages.find(
        ({ chat_id, message_id }) => chat_id === edit.chat_id && message_id === edit.message_id,
      );
      if (!message || message.deleted) throw bad("message to edit not found");
      const { text, buttons } = checked(edit);
      if (JSON.stringify([text, buttons]) === JSON.stringify([message.text, message.buttons]))
        throw bad("message is not modified");
      Object.assign(message, checked(edit));
      return true;
    },
    answerCallbackQuery({ callback_query_id, text = "" }) {
      if (text.length > 200) throw bad("MESSAGE_TOO_LONG");
      fake.toasts.set(callback_query_id, text);
      return true;
    },
  } satisfies { [Name in keyof ApiMethods<never>]?: (parameters: Opts<never>[Name]) => unknown };

  const server = await listen(async (request, body, response) => {
    const [, bot, method] = request.url.split("/");
    const parameters = JSON.parse(body);
    fake.calls.push({ method, at: Date.now(), ...parameters });
    try {
      if (bot !== `bot${fake.token}`) throw refusal(401, "Unauthorized");
      const trouble = fake.troubles.get(parameters.chat_id)?.(method);
      if (trouble || !methods[method]) throw trouble || refusal(404, "Not Found");
      response.end(JSON.stringify({ ok: true, result: await methods[method](parameters) }));
    } catch (error) {
      response.writeHead(error.error_code ?? 500).end(JSON.stringify(error));
    }
  });

  const fake = {
    ...server,
    me: { id: 4242, is_bot: true, first_name: "Holdpoint", username: "example_bot" },
    token: `${4242_000_000}:${randomBytes(26).toString("base64url")}`,
    webhook: null,
    /** Where the public URL leads. The webhook's own host is never called. */
    serverUrl: "",
    holdsPolls: true,
    calls: [],
    messages: [],
    toasts: new Map(),
    /** By chat id: a function of the method's name that gives a refusal, or nothing. */
    troubles: new Map(),

    /** Delivers an update as the server has asked, and returns it. Given its own result, it redelivers. */
    async deliver(content: Partial<Update>) {
      const update = { update_id: content.update_id ?? ++lastUpdateId, ...content };
      if (fake.webhook) await fake.callWebhook(update, fake.webhook.secret);
      else {
        unconfirmed.push(update);
        news.emit("update");
      }
      return update;
    },

    async callWebhook(update: Update, secret: string) {
      const response = await fetch(fake.serverUrl + new URL(fake.webhook.url).pathname, {
        method: "POST",
        headers: secret ? { "X-Telegram-Bot-Api-Secret-Token": secret } : {},
        body: JSON.stringify(update),
      });
      await response.text();
      return response.status;
    },
  };
  return fake;
}
