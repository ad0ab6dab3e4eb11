import { seal, unseal } from "../../auth/sealing.ts";
import type { EmailServerInput } from "../../contract/notifications.ts";
import { type Env, isSelfHosted } from "../../env.ts";
import { recordsOf, type Write } from "../../records/database.ts";
import { readValue, writeOrDeleteValue } from "../../records/settings.ts";
import { type SmtpServer, senderOf, smtpServerAt } from "../../rules/smtp.ts";
import { allowsPrivate } from "../post.ts";

export const EMAIL = "email";
const KEY = "server";

/** The workspace's mail server. */
export interface StoredServer {
  sealedUrl: string;
  from: string;
}

const guarded = (env: Env, url: string) =>
  smtpServerAt(url, { allowPrivate: allowsPrivate(env), selfHosted: isSelfHosted(env) });

export function readServer(env: Env): Promise<StoredServer | null> {
  return readValue<StoredServer>(recordsOf(env), EMAIL, KEY);
}

export async function sealServer(env: Env, { url, from }: EmailServerInput): Promise<StoredServer> {
  guarded(env, url);
  senderOf(from);
  return { sealedUrl: await seal(env, EMAIL, url), from };
}

/** The guard runs again, since the server's flags may have changed. */
export async function unsealServer(env: Env, { sealedUrl }: StoredServer): Promise<SmtpServer> {
  return guarded(env, await unseal(env, EMAIL, sealedUrl));
}

export function writeServer(env: Env, server: StoredServer | null): Write {
  return writeOrDeleteValue(recordsOf(env), EMAIL, KEY, server);
}
