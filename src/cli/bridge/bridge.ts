import { randomKey } from "../../client/options.ts";
import { type DueReceipts, RECEIPTS_META, UNCLAIMED } from "../../contract/mcp.ts";
import { agentSettings, connectAgent } from "../connection.ts";
import { linesOf } from "../lines.ts";
import { messageOf, printJson } from "../terminal.ts";
import { headersFor, placement } from "./headers.ts";
import { Refusal, type RpcMessage, Upstream } from "./upstream.ts";

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const INTERNAL_ERROR = -32603;
/** A client that is starting up gives its servers less time than a tool call gets. */
const HANDSHAKE_SECONDS = 8;
const CLAIM_TIMEOUT_MS = 5000;

/** Carries JSON-RPC between standard input and output and the server, in whichever revision the client speaks. */
export class Bridge {
  readonly #upstream = new Upstream(agentSettings());
  readonly #client = connectAgent({ connectSeconds: 2, retrySeconds: 2, timeoutSeconds: 3, onRetry() {} });
  readonly #placement = placement();
  readonly #inFlight = new Map<unknown, AbortController>();
  /** The keys of calls whose result never reached the client. The same call again is that one's retry. */
  readonly #unanswered = new Map<string, string>();
  #receipts: Promise<unknown> = Promise.resolve();
  #agreedVersion: string | undefined;

  async serve(): Promise<void> {
    const relays = new Set<Promise<void>>();
    for await (const line of linesOf(process.stdin)) {
      if (line.trim() === "") continue;
      const relay = this.#relay(line).catch(() => {});
      relays.add(relay);
      void relay.then(() => relays.delete(relay));
    }
    // The client has gone, or was a pipe that still wants its replies. Either way no ask is cancelled.
    setTimeout(() => process.exit(), HANDSHAKE_SECONDS * 1000).unref();
    await Promise.all(relays);
  }

  async #relay(line: string): Promise<void> {
    let request: RpcMessage | null;
    try {
      request = JSON.parse(line.trim());
    } catch {
      return this.#fail(null, PARSE_ERROR, "Each line must be one JSON-RPC message.");
    }
    if (typeof request !== "object" || request === null || Array.isArray(request))
      return this.#fail(null, INVALID_REQUEST, "Each line must be one JSON-RPC message.");
    const { id, method, params } = request;
    if (method === "notifications/cancelled") this.#inFlight.get(params?.requestId)?.abort();
    // The server keeps no state, so it has no use for a notification, and it makes no requests.
    if (id === undefined || method === undefined) return;
    const abort = new AbortController();
    this.#inFlight.set(id, abort);
    try {
      await (method === "tools/call"
        ? this.#call(line, request, abort.signal)
        : this.#pass(line, request, abort.signal));
    } catch (error) {
      if (!abort.signal.aborted) await this.#fail(id, INTERNAL_ERROR, messageOf(error));
    } finally {
      this.#inFlight.delete(id);
    }
  }

  async #pass(line: string, request: RpcMessage, signal: AbortSignal): Promise<void> {
    const reply = await this.#upstream.send(line, this.#headers(request), signal, HANDSHAKE_SECONDS);
    if (request.method === "initialize") this.#agreedVersion = reply.result?.protocolVersion;
    await printJson({ ...reply, id: request.id });
  }

  async #call(line: string, request: RpcMessage, signal: AbortSignal): Promise<void> {
    const { id = null, params } = request;
    const call = JSON.stringify([params?.name, params?.arguments]);
    const key = this.#unanswered.get(call) ?? randomKey();
    this.#unanswered.delete(call);
    let reply: RpcMessage;
    try {
      await this.#receipts;
      reply = await this.#upstream.send(line, { ...this.#headers(request), "idempotency-key": key }, signal);
      reply = await this.#claimed(request, reply, signal);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      this.#unanswered.set(call, key);
      const next = "Nobody has decided anything. Make the same call again: it will not ask twice.";
      throw new Error(`${messageOf(error)} ${next}`);
    }
    if (reply.result?.structuredContent?.code === "unavailable") this.#unanswered.set(call, key);
    const due = reply.result?._meta?.[RECEIPTS_META] as DueReceipts | undefined;
    delete reply.result?._meta?.[RECEIPTS_META];
    // Set before the client can read the result, so that its next call finds the receipts sent.
    this.#receipts = Promise.allSettled([
      this.#receipts,
      printJson({ ...reply, id }).then(() => this.#confirm(due)),
    ]);
    await this.#receipts;
  }

  /** The server cannot see whether a caller that waited is still there. The bridge can, so it takes the approval. */
  async #claimed(request: RpcMessage, reply: RpcMessage, signal: AbortSignal): Promise<RpcMessage> {
    const { status, id, claim, session } = reply.result?.structuredContent ?? {};
    if (status !== UNCLAIMED) return reply;
    const wait = {
      ...request,
      params: { ...request.params, name: "wait", arguments: { id, claim, session } },
    };
    const briefly = AbortSignal.any([signal, AbortSignal.timeout(CLAIM_TIMEOUT_MS)]);
    const taken = await this.#upstream
      .send(JSON.stringify(wait), this.#headers(wait), briefly)
      .catch(() => null);
    signal.throwIfAborted();
    // The first reply holds the same claim, so after a failure the model can take it itself.
    return taken?.result?.structuredContent?.id === id && taken ? taken : reply;
  }

  async #confirm({ ask, heard }: DueReceipts = {}): Promise<void> {
    if (ask) await this.#client.asks.confirm({ id: ask.id, outcome: ask });
    if (heard) await this.#client.request("POST", "/v1/news/heard", { body: heard, once: false });
  }

  #headers(request: RpcMessage): Record<string, string> {
    return headersFor(request, this.#placement, this.#agreedVersion);
  }

  #fail(id: RpcMessage["id"], code: number, message: string): Promise<void> {
    return printJson({ jsonrpc: "2.0", id, error: { code, message } });
  }
}
