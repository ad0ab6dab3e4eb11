import type { Page } from "../contract/values.ts";
import { HoldpointError } from "./errors.ts";
import {
  baseUrlOf,
  credentialOf,
  type FetchInit,
  fromEnvironment,
  type HoldpointOptions,
  type KeyedOptions,
} from "./options.ts";
import { type Failure, noReply, type Reply, readReply, socketReply } from "./reply.ts";
import { type SocketRequest, Sockets } from "./socket.ts";

export interface RequestOptions extends KeyedOptions {
  query?: Record<string, string | number | boolean | null | undefined>;
  body?: unknown;
  /** Seconds for which the server may hold the request. */
  wait?: number;
  /** Retry for as long as it takes, once the server is known to exist. */
  patient?: boolean;
  /** Doing it twice would do harm, so it is sent again only after the server has turned it away. */
  once?: boolean;
  as?: "json" | "text" | "stream";
  /** The same request, for the agent socket to carry if it can. */
  socket?: SocketRequest;
}

/** The server takes a socket for gone after 55 seconds of silence. */
const LONGEST_PING_SECONDS = 25;
const FIRST_DELAY_MS = 200;
const LONGEST_DELAY_MS = 5000;
const LONGEST_RETRY_AFTER_MS = 300_000;

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    // Node prints a warning for a negative delay.
    if (ms <= 0) return resolve();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** A path with each value percent-encoded. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** A header carries only Latin-1, and loses the spaces around it. */
export const asHeader = (key: string): string => key.replace(/[^ -~]+|^ | $/g, encodeURIComponent);

/** Sends requests, and sends them again when that is safe and may help. */
export class Transport {
  readonly url: string;
  readonly pollSeconds: number;
  readonly #credential: string | undefined;
  readonly #options: HoldpointOptions;
  readonly #sockets: Sockets | undefined;
  #reached = false;

  constructor(options: HoldpointOptions) {
    this.url = baseUrlOf(options.url ?? fromEnvironment("HOLDPOINT_URL"));
    this.pollSeconds = options.pollSeconds ?? 25;
    this.#credential = credentialOf(options);
    this.#options = options;
    const key = this.#credential;
    // A socket would go around a caller's own `fetch`, and whatever that adds to a request.
    if (key?.startsWith("hpa_") && !options.fetch && options.socket !== false) {
      const pingMs = Math.min(Math.max(this.pollSeconds, 1), LONGEST_PING_SECONDS) * 1000;
      this.#sockets = new Sockets({ url: this.url, key, pingMs, timeoutMs: this.#timeoutSeconds * 1000 });
    }
  }

  async send<Value>(method: string, route: string, request: RequestOptions = {}): Promise<Value> {
    if (!this.#credential && !/^\/(health|openapi\.json|v1\/(setup|sign-in))$/.test(route)) {
      const message =
        "No credential is set. Set HOLDPOINT_KEY (an agent) or HOLDPOINT_TOKEN (a member), or pass one.";
      throw new HoldpointError("not_configured", message);
    }
    const url = new URL(this.url + route);
    for (const [name, value] of Object.entries({ ...request.query, wait: request.wait || null })) {
      if (value != null) url.searchParams.set(name, String(value));
    }
    const headers = {
      ...(this.#credential && { authorization: `Bearer ${this.#credential}` }),
      ...(request.key !== undefined && { "idempotency-key": asHeader(request.key) }),
      ...(request.body !== undefined && { "content-type": "application/json" }),
    };
    // Serialised once, so that every retry sends the same bytes.
    const init = { method, headers, body: JSON.stringify(request.body), redirect: "manual" } as const;
    const startedAt = Date.now();
    for (let attempt = 1; ; attempt++) {
      const reply = await this.#attempt(url.href, init, request);
      if ("value" in reply || reply.error.problem) this.#reached = true;
      if ("value" in reply) {
        const { items, warnings } = (reply.value ?? {}) as Partial<Page<unknown>>;
        if (items) this.warn(warnings);
        return reply.value as Value;
      }
      const backoff =
        Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** (attempt - 1)) * (0.5 + Math.random() / 2);
      const delayMs = Math.max(backoff, Math.min(reply.retryAfterMs, LONGEST_RETRY_AFTER_MS));
      if (Date.now() + delayMs - startedAt > this.#retrySeconds(reply, method, request) * 1000)
        throw reply.error;
      this.#options.onRetry?.({ error: reply.error, attempt, delayMs });
      await sleep(delayMs, request.signal);
    }
  }

  warn(warnings: string[] = []): void {
    const { onWarning = (warning) => console.warn(`holdpoint: ${warning}`) } = this.#options;
    for (const warning of warnings) onWarning(warning);
  }

  get #timeoutSeconds(): number {
    return this.#options.timeoutSeconds ?? 15;
  }

  /** For how many seconds a failure of this kind is worth retrying. */
  #retrySeconds({ error, status }: Failure, method: string, { once, patient }: RequestOptions): number {
    const { connectSeconds = 10, retrySeconds = 60 } = this.#options;
    const turnedAway = error.problem !== null && (status === 429 || status === 503);
    const mayPass = status === null || status === 408 || status === 429 || status >= 500;
    if (once && !turnedAway) return 0;
    if (!this.#reached) return mayPass ? connectSeconds : 0;
    if (status === 413 || (error.problem && !mayPass)) return 0;
    // A write that crashes the server is likely to do so every time.
    return patient && (status !== 500 || method === "GET") ? Number.POSITIVE_INFINITY : retrySeconds;
  }

  async #attempt(
    url: string,
    init: Omit<FetchInit, "signal">,
    { signal, wait = 0, as = "json", socket }: RequestOptions,
  ): Promise<Reply> {
    signal?.throwIfAborted();
    if (socket && this.#sockets) {
      const reply = await this.#sockets.send(socket, signal);
      if (reply) return socketReply(reply);
      signal?.throwIfAborted();
    }
    const { fetch: send = fetch } = this.#options;
    const attempt = new AbortController();
    const abort = () => attempt.abort(signal?.reason);
    const seconds = wait + this.#timeoutSeconds;
    const timer = setTimeout(() => attempt.abort(new Error(`no reply in ${seconds} s`)), seconds * 1000);
    signal?.addEventListener("abort", abort);
    try {
      return await readReply(await send(url, { ...init, signal: attempt.signal }), this.url, as);
    } catch (error) {
      signal?.throwIfAborted();
      return noReply(error, this.url);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }
}
