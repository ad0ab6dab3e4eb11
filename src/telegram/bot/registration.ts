import type { TelegramStatus } from "../../contract/telegram.ts";
import { type Env, publicOrigin } from "../../env.ts";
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

export const isSelfHosted = (env: Env): boolean => Boolean(env.HOLDPOINT_STARTED_AT);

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
      url: publicOrigin(env, account.origin) + UPDATES_PATH,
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
