import type { TelegramStatus } from "../../contract/telegram.ts";
import { type Env, isSelfHosted, publicOrigin } from "../../env.ts";
import { SECOND } from "../../rules/time.ts";
import { type Account, apiOf, UPDATES_PATH, webhookSecret } from "../account.ts";
import { explain, isRefusal } from "../api.ts";
import { UPDATE_KINDS } from "./update.ts";

export type Reception = Pick<TelegramStatus, "mode" | "lastError">;

const COMMANDS = [
  { command: "open", description: "Show the asks that are waiting" },
  { command: "answer", description: "Answer an ask by its id" },
  { command: "unpair", description: "Stop sending asks here" },
  { command: "help", description: "How to answer" },
];

const webhookUrl = (env: Env, account: Account): string => publicOrigin(env, account.origin) + UPDATES_PATH;

/** Changes whenever Telegram should be told again where updates go. */
export function circumstancesOf(env: Env, account: Account): string {
  return [account.sealedToken, env.HOLDPOINT_PUBLIC_URL, env.HOLDPOINT_STARTED_AT].join(" ");
}

/** Tells Telegram how to deliver updates. A null `mode` means that it must be tried again. */
export async function register(env: Env, account: Account): Promise<Reception> {
  const api = await apiOf(env, account);
  const selfHosted = isSelfHosted(env);
  await api("setMyCommands", { commands: COMMANDS }, { timeout: 3 * SECOND });
  if (env.HOLDPOINT_PUBLIC_URL || !selfHosted) {
    const set = await api("setWebhook", {
      url: webhookUrl(env, account),
      secret_token: webhookSecret(env, account),
      allowed_updates: UPDATE_KINDS,
    });
    if (set.ok) return { mode: "webhook", lastError: null };
    // Telegram takes only HTTPS, on four ports. A self-hosted server can do without.
    if (!selfHosted || set.error_code !== 400) return { mode: null, lastError: explain(set) };
  }
  const deleted = await api("deleteWebhook", {});
  return deleted.ok || isRefusal(deleted)
    ? { mode: "polling", lastError: null }
    : { mode: null, lastError: explain(deleted) };
}

/** Asks Telegram where it sends updates and how that goes, and registers again if it is not here. */
export async function checkWebhook(env: Env, account: Account): Promise<Reception> {
  const api = await apiOf(env, account);
  const info = await api("getWebhookInfo", {}, { timeout: 3 * SECOND });
  if (!info.ok) return { mode: "webhook", lastError: isRefusal(info) ? explain(info) : null };
  const { url, pending_update_count: waiting, last_error_message: error } = info.result;
  if (url !== webhookUrl(env, account)) return register(env, account);
  // Telegram remembers its last error for good. It is current only while updates wait.
  const failing = waiting > 0 && error;
  return {
    mode: "webhook",
    lastError: failing ? `Telegram cannot deliver to ${url}: ${error.slice(0, 200)}` : null,
  };
}
