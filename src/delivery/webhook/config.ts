import { seal, unseal } from "../../auth/sealing.ts";
import type { WebhookFormat } from "../../contract/webhook.ts";
import type { Env } from "../../env.ts";
import { checkHeaders } from "../../rules/webhook-headers.ts";
import type { SigningKeys } from "./signing.ts";

/** A webhook's `config`. */
export interface WebhookConfig extends SigningKeys {
  format?: WebhookFormat;
  headers?: { names: string[]; sealed: string };
}

const purpose = (webhookId: string) => `webhook-headers:${webhookId}`;

export async function sealHeaders(
  env: Env,
  webhookId: string,
  given: Record<string, string>,
): Promise<WebhookConfig["headers"]> {
  const headers = checkHeaders(Object.entries(given));
  const names = Object.keys(headers);
  if (names.length === 0) return undefined;
  return { names, sealed: await seal(env, purpose(webhookId), JSON.stringify(headers)) };
}

export async function unsealHeaders(
  env: Env,
  webhookId: string,
  { headers }: WebhookConfig,
): Promise<Record<string, string>> {
  return headers ? JSON.parse(await unseal(env, purpose(webhookId), headers.sealed)) : {};
}
