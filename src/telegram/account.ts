import { keyedFingerprint, seal, unseal } from "../auth/sealing.ts";
import type { Service } from "../chat/service.ts";
import type { Env } from "../env.ts";
import { type Records, recordsOf, type Write } from "../records/database.ts";
import { readValue, writeOrDeleteValue } from "../records/settings.ts";
import { type BotApi, botApi } from "./api.ts";

export const CHANNEL = "telegram";
export const TELEGRAM: Service = { name: CHANNEL, idPrefix: "tgp", channels: [CHANNEL] };
export const UPDATES_PATH = "/telegram/updates";

const KEY = "bot";
const PURPOSE = "telegram";

/** The workspace's bot. */
export interface Account {
  id: number;
  username: string;
  sealedToken: string;
  /** Where the admin who connected it reached the server. */
  origin: string;
}

export function readAccount(env: Env): Promise<Account | null> {
  return readValue<Account>(recordsOf(env), CHANNEL, KEY);
}

export function writeAccount(db: Records, account: Account | null): Write {
  return writeOrDeleteValue(db, CHANNEL, KEY, account);
}

export function sealToken(env: Env, token: string): Promise<string> {
  return seal(env, PURPOSE, token);
}

export async function apiOf(env: Env, { sealedToken }: Account): Promise<BotApi> {
  return botApi(env, await unseal(env, PURPOSE, sealedToken));
}

/** What Telegram sends with each update. Derived, so it is stored nowhere and is new at each connection. */
export function webhookSecret(env: Env, { sealedToken }: Account): string {
  return keyedFingerprint(env, `${PURPOSE}:${sealedToken}`);
}
