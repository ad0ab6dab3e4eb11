import { HoldpointError } from "./errors.ts";
import { toHex } from "./hex.ts";

export interface Retry {
  error: HoldpointError;
  /** Counts from 1, for each request. */
  attempt: number;
  delayMs: number;
}

/** What the SDK reads of a `Response`. */
export interface FetchResponse extends Pick<Response, "ok" | "status" | "body" | "text"> {
  headers: { get(name: string): string | null };
}

export interface FetchInit {
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
  redirect: "manual";
  signal: AbortSignal;
}

export type Fetch = (url: string, init: FetchInit) => Promise<FetchResponse>;

export interface HoldpointOptions {
  /** Default: HOLDPOINT_URL. */
  url?: string;
  /** An agent's key. Default: HOLDPOINT_KEY. */
  key?: string;
  /** A member's token. Default, if there is no key: HOLDPOINT_TOKEN. */
  token?: string;
  /** The session of asks that name none. Default: HOLDPOINT_SESSION. Null ignores the environment. */
  session?: string | null;
  /** The task of asks and sessions that name none. Default: HOLDPOINT_TASK. Null ignores the environment. */
  task?: string | null;
  fetch?: Fetch;
  /** How long to try a server that has never answered this client. Default: 10. */
  connectSeconds?: number;
  /** How long to retry an ordinary call. A wait is retried for as long as it takes. Default: 60. */
  retrySeconds?: number;
  /** How late a reply may be before its connection counts as hung. Default: 15. */
  timeoutSeconds?: number;
  /** The length of one long-poll. Default: 25, which proxies allow. */
  pollSeconds?: number;
  /** False makes every wait a long-poll. By default an agent waits on a WebSocket where it can. */
  socket?: boolean;
  onRetry?: (retry: Retry) => void;
  /** Gets what the server ignored or changed in a new ask, or in a list's query. Default: `console.warn`. */
  onWarning?: (warning: string) => void;
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface KeyedOptions extends CallOptions {
  /** The idempotency key. Give your own to make a replay of this step safe. Default: a random one. */
  key?: string;
}

export function fromEnvironment(name: string): string | undefined {
  try {
    const { process } = globalThis as { process?: { env?: Record<string, string | undefined> } };
    return process?.env?.[name]?.trim() || undefined;
  } catch {
    // Deno throws when it may not read the environment.
    return undefined;
  }
}

export function baseUrlOf(given: string | undefined): string {
  if (!given) {
    throw new HoldpointError("not_configured", "No server is set. Set HOLDPOINT_URL, or pass `url`.");
  }
  const url = URL.canParse(given) ? new URL(given) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const message = "The server's URL must look like http://127.0.0.1:8787 or https://hp.example.com.";
    throw new HoldpointError("not_configured", `${message} Check HOLDPOINT_URL.`);
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export function credentialOf({ key, token }: HoldpointOptions): string | undefined {
  const credential = (
    key ??
    token ??
    fromEnvironment("HOLDPOINT_KEY") ??
    fromEnvironment("HOLDPOINT_TOKEN")
  )?.trim();
  // fetch would refuse such a header with an error that quotes it.
  if (credential && /[^!-~]/.test(credential)) {
    throw new HoldpointError(
      "not_configured",
      "The key or token holds a space or a stray character. Copy it again.",
    );
  }
  return credential;
}

/** `crypto.randomUUID` is missing from pages served over plain HTTP. */
export function randomKey(): string {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}
