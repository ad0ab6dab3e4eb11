import { Webhook } from "standardwebhooks";
import type { WebhookEvent } from "../contract/webhook.ts";
import { HoldpointError } from "./errors.ts";

/** Fetch's `Headers`, or the plain object of Node and Express. */
export type WebhookHeaders =
  { get(name: string): string | null } | Record<string, string | string[] | undefined>;

export interface WebhookToVerify {
  /** The body exactly as it arrived, before any parsing. */
  body: string | Uint8Array | ArrayBuffer;
  headers: WebhookHeaders;
  /** The endpoint's `whsec_…` secret, or several while you rotate. */
  secret: string | string[];
  /** How far the timestamp may be from this machine's clock. Default: 300. */
  toleranceSeconds?: number;
}

/** `id` stays the same when a delivery is repeated. */
export type VerifiedWebhook = WebhookEvent & { id: string };

const refusal = (message: string) => new HoldpointError("bad_webhook", message);

function header(headers: WebhookHeaders, name: string): string {
  const value =
    typeof headers.get === "function"
      ? headers.get(name)
      : Object.entries(headers).find(([given]) => given.toLowerCase() === name)?.[1];
  if (!value) throw refusal(`The ${name} header is missing.`);
  return Array.isArray(value) ? value.join(" ") : value;
}

function signerOf(secret: string): Webhook {
  try {
    // The library refuses base64 that has lost its final `=`, as it does to a double click or to `cut -d=`.
    return new Webhook(`whsec_${btoa(atob(secret.trim().replace(/^whsec_/, "")))}`);
  } catch {
    throw new HoldpointError(
      "not_configured",
      "The webhook's secret must be the `whsec_…` value that the server gave.",
    );
  }
}

/** The event, if Holdpoint signed it recently (Standard Webhooks). Otherwise it throws `bad_webhook`. */
export async function verifyWebhook(webhook: WebhookToVerify): Promise<VerifiedWebhook> {
  const { body, headers, secret, toleranceSeconds = 300 } = webhook;
  if (typeof body !== "string" && typeof body?.byteLength !== "number") {
    throw new TypeError("Pass the raw body. Once it is parsed, its signature cannot be checked.");
  }
  const signers = [secret].flat().map(signerOf);
  const id = header(headers, "webhook-id");
  const timestamp = header(headers, "webhook-timestamp");
  if (!/^\d+$/.test(timestamp) || !(Math.abs(Date.now() / 1000 - Number(timestamp)) <= toleranceSeconds)) {
    throw refusal(`The timestamp is not within ${toleranceSeconds} seconds of this machine's clock.`);
  }
  const payload = typeof body === "string" ? new TextEncoder().encode(body) : new Uint8Array(body);
  const given = header(headers, "webhook-signature").match(/(?<=^| )v1,[\w+/=]+/g) ?? [];
  // The library's `verify` fixes the tolerance at five minutes, so this signs and compares. It compares
  // the signatures' own signatures, so that the time taken tells a forger nothing.
  for (const signer of signers) {
    const sign = (content: string | Uint8Array) =>
      signer.sign(id, new Date(Number(timestamp) * 1000), content);
    const expected = sign(sign(payload));
    if (given.some((signature) => sign(signature) === expected))
      return { ...JSON.parse(new TextDecoder().decode(payload)), id };
  }
  throw refusal("No signature matches. Check the secret, and that the body is exactly as it arrived.");
}
