import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { seal, unseal } from "../../auth/sealing.ts";
import type { Env } from "../../env.ts";
import { SECOND } from "../../rules/time.ts";

const PREFIX = "whsec_";

/** The secrets are sealed. */
export interface SigningKeys {
  current: string;
  /** After a rotation, the old secret signs too until then. */
  previous?: { sealed: string; until: number };
}

const purpose = (webhookId: string) => `webhook:${webhookId}`;

export async function newSigningSecret(
  env: Env,
  webhookId: string,
): Promise<{ secret: string; sealed: string }> {
  const secret = PREFIX + Buffer.from(randomBytes(32)).toString("base64");
  return { secret, sealed: await seal(env, purpose(webhookId), secret) };
}

/** The three headers of Standard Webhooks. */
export async function signedHeaders(
  env: Env,
  webhookId: string,
  { current, previous }: SigningKeys,
  { id, body }: { id: string; body: string },
): Promise<Record<string, string>> {
  const now = Date.now();
  const timestamp = String(Math.floor(now / SECOND));
  const inForce = previous && now < previous.until ? [current, previous.sealed] : [current];
  const signatures = inForce.map(async (sealed) =>
    new Webhook(await unseal(env, purpose(webhookId), sealed)).sign(id, new Date(now), body),
  );
  return {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": (await Promise.all(signatures)).join(" "),
  };
}
