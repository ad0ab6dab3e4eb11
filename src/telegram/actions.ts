import type { Context } from "../actions/context.ts";
import { requireKeeper } from "../actions/destinations.ts";
import { changeBot, newPairingCode } from "../chat/pairing.ts";
import { invalid, Problem } from "../contract/errors.ts";
import type { PairingLink, TelegramInput, TelegramStatus } from "../contract/telegram.ts";
import { recordsOf } from "../records/database.ts";
import { requireAdmin, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { type Account, apiOf, readAccount, sealToken, TELEGRAM, writeAccount } from "./account.ts";
import { botApi, explain, isRefusal } from "./api.ts";
import { botOf } from "./bot/stub.ts";

const DISCONNECTED: TelegramStatus = { connected: false, username: null, mode: null, lastError: null };

async function replaceAccount(
  context: Context,
  before: Account | null,
  after: Account | null,
): Promise<void> {
  const { env } = context;
  const sameBot = before?.id === after?.id;
  const data = { username: (after ?? before)?.username ?? null };
  await changeBot(context, TELEGRAM, { connected: after !== null, sameBot, data }, [
    writeAccount(recordsOf(env), after),
  ]);
  if (!before || sameBot) return;
  // A bot whose token can no longer be read must still be replaceable.
  const api = await apiOf(env, before).catch(() => null);
  await api?.("deleteWebhook", {});
}

export async function connectTelegram(
  context: Context,
  { botToken }: TelegramInput,
): Promise<TelegramStatus> {
  requireAdmin(context.actor, "admin");
  const { env, origin } = context;
  const me = await botApi(env, botToken)("getMe", {});
  if (!me.ok && isRefusal(me))
    throw invalid("botToken", "Telegram does not know this token. Copy it again from @BotFather.");
  if (!me.ok) throw new Problem("unavailable", `${explain(me)} Nothing was saved. Try again.`);
  const { id, username } = me.result;
  await replaceAccount(context, await readAccount(env), {
    id,
    username,
    origin,
    sealedToken: await sealToken(env, botToken),
  });
  return { connected: true, username, ...(await botOf(env).reconnect()) };
}

export async function readTelegram({ env, actor }: Context): Promise<TelegramStatus> {
  requireWholeWorkspace(requireMember(actor, "read"));
  const account = await readAccount(env);
  return account
    ? { connected: true, username: account.username, ...(await botOf(env).reception()) }
    : DISCONNECTED;
}

export async function disconnectTelegram(context: Context): Promise<TelegramStatus> {
  requireAdmin(context.actor, "admin");
  const account = await readAccount(context.env);
  if (account) await replaceAccount(context, account, null);
  await botOf(context.env).reconnect();
  return DISCONNECTED;
}

export async function newPairingLink(context: Context): Promise<PairingLink> {
  requireKeeper(context);
  const account = await readAccount(context.env);
  if (!account)
    throw new Problem("not_found", "No Telegram bot is connected. Ask an admin to add one in Settings.");
  const { code, expiresAt } = await newPairingCode(context, TELEGRAM, botOf(context.env));
  const { username } = account;
  return {
    url: `https://t.me/${username}?start=${code}`,
    command: `/start@${username} ${code}`,
    expiresAt,
  };
}
