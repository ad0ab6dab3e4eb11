import type { Env } from "../env.ts";
import { retryAfterOf } from "../rules/retries.ts";
import { MINUTE, SECOND } from "../rules/time.ts";
import { checkOutboundUrl } from "../rules/url-guard.ts";
import type { Result } from "./channel.ts";

const TIMEOUT = 15 * SECOND;

export const allowsPrivate = (env: Env): boolean =>
  /^(true|1)$/i.test(String(env.HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS));

/** A URL that a member gave, if this server may call it. */
export function guardedUrl(env: Env, url: string, path = "url"): string {
  return checkOutboundUrl(url, { allowPrivate: allowsPrivate(env), path });
}

/** A fetch that gives up. `AbortSignal.timeout` would keep a Durable Object awake for its whole term. */
export async function fetchWithin<Reply>(
  ms: number,
  url: string,
  init: RequestInit,
  read: (response: Response) => Promise<Reply>,
): Promise<Reply | "timeout" | "unreachable"> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), ms);
  const signal = init.signal ? AbortSignal.any([init.signal, deadline.signal]) : deadline.signal;
  try {
    return await read(await fetch(url, { ...init, redirect: "manual", signal }));
  } catch {
    return deadline.signal.aborted ? "timeout" : "unreachable";
  } finally {
    clearTimeout(timer);
  }
}

/** Posts to a member's URL. The guard runs again, since the server's flags may have changed. The reply is not read. */
export async function postTo(
  env: Env,
  url: string,
  request: { headers: Record<string, string>; body: string | Uint8Array },
): Promise<Result> {
  const init = {
    method: "POST",
    body: request.body,
    headers: { "user-agent": "Holdpoint", ...request.headers },
  };
  const response = await fetchWithin(TIMEOUT, guardedUrl(env, url), init, async (reply) => {
    await reply.body?.cancel().catch(() => {});
    return reply;
  });
  if (response === "timeout")
    return { kind: "failed", error: `No reply within ${TIMEOUT / SECOND} seconds.` };
  if (response === "unreachable") return { kind: "failed", error: "Could not connect." };
  const { status } = response;
  if (response.ok) return { kind: "sent", status };
  if (status === 410) return { kind: "gone", status, error: "The receiver answered 410 Gone." };
  const redirect = status < 400 ? " Redirects are not followed." : "";
  const retryAfter = retryAfterOf(response.headers.get("Retry-After"), Date.now());
  // The refusal may be of this one event, so the others wait only briefly.
  const pauseFor = status === 429 ? Math.min(retryAfter ?? SECOND, MINUTE) : undefined;
  return {
    kind: "failed",
    status,
    error: `The receiver answered ${status}.${redirect}`,
    retryAfter,
    pauseFor,
  };
}
