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

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  try {
    return Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  } catch {
    return new Uint8Array();
  }
}

function keyOf(secret: string | undefined) {
  const bytes = fromBase64((secret ?? "").trim().replace(/^whsec_/, ""));
  if (bytes.length === 0) {
    throw new HoldpointError(
      "not_configured",
      "The webhook's secret must be the `whsec_…` value that the server gave.",
    );
  }
  return crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
}

/** The event, if Holdpoint signed it recently (Standard Webhooks). Otherwise it throws `bad_webhook`. */
export async function verifyWebhook(webhook: WebhookToVerify): Promise<VerifiedWebhook> {
  const { body, headers, secret, toleranceSeconds = 300 } = webhook;
  if (typeof body !== "string" && typeof body?.byteLength !== "number") {
    throw new TypeError("Pass the raw body. Once it is parsed, its signature cannot be checked.");
  }
  const keys = await Promise.all([secret].flat().map(keyOf));
  const id = header(headers, "webhook-id");
  const timestamp = header(headers, "webhook-timestamp");
  if (!/^\d+$/.test(timestamp) || !(Math.abs(Date.now() / 1000 - Number(timestamp)) <= toleranceSeconds)) {
    throw refusal(`The timestamp is not within ${toleranceSeconds} seconds of this machine's clock.`);
  }
  const payload = new Blob([typeof body === "string" ? body : new Uint8Array(body)]);
  const signed = await new Blob([`${id}.${timestamp}.`, payload]).arrayBuffer();
  for (const [, signature = ""] of header(headers, "webhook-signature").matchAll(/(?:^| )v1,([\w+/=]+)/g)) {
    for (const key of keys) {
      if (await crypto.subtle.verify("HMAC", key, fromBase64(signature), signed)) {
        return { ...JSON.parse(await payload.text()), id };
      }
    }
  }
  throw refusal("No signature matches. Check the secret, and that the body is exactly as it arrived.");
}
