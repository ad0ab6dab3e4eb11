import { createInterface } from "node:readline";
import { fromEnvironment, randomKey } from "../../client/options.ts";
import { type DueReceipts, mcpHeaders, RECEIPTS_META } from "../../contract/mcp.ts";
import { agentSettings, connectAgent } from "../connection.ts";
import { messageOf, printJson } from "../terminal.ts";
import { sessionOfConversation, titleOf } from "../workplace.ts";
import { Refusal, type RpcMessage, Upstream } from "./upstream.ts";

const VERSION_META = "io.modelcontextprotocol/protocolVersion";
const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const INTERNAL_ERROR = -32603;
/** A client that is starting up gives its servers less time than a tool call gets. */
const HANDSHAKE_SECONDS = 8;

/** Where the calls of this process belong. */
function placement(): Record<string, string | undefined> {
  const session = fromEnvironment("HOLDPOINT_SESSION");
  const conversation = fromEnvironment("CLAUDE_CODE_SESSION_ID");
  return {
    [mcpHeaders.session]: session,
    [mcpHeaders.task]: fromEnvironment("HOLDPOINT_TASK"),
    [mcpHeaders.defaultSession]: conversation
      ? sessionOfConversation("claude", conversation)
      : `mcp-${randomKey().slice(0, 12)}`,
    [mcpHeaders.title]: session ? undefined : titleOf(process.cwd()),
    [mcpHeaders.receipts]: "client",
  };
}

function encoded(headers: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      typeof value === "string" ? [[name, encodeURI(value.toWellFormed())]] : [],
    ),
  );
}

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
    for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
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

  async #confirm({ ask, heard }: DueReceipts = {}): Promise<void> {
    const post = (route: string, body: unknown) => this.#client.request("POST", route, { body, once: false });
    if (ask) await post(`/v1/asks/${ask.id}/consumed`, { digest: ask.digest });
    if (heard) await post("/v1/news/heard", heard);
  }

  #headers({ method, params }: RpcMessage): Record<string, string> {
    const version = params?._meta?.[VERSION_META];
    const protocol = version
      ? { "mcp-protocol-version": version, "mcp-method": method, "mcp-name": params?.name }
      : { "mcp-protocol-version": method === "initialize" ? undefined : this.#agreedVersion };
    return encoded({ ...this.#placement, ...protocol });
  }

  #fail(id: RpcMessage["id"], code: number, message: string): Promise<void> {
    return printJson({ jsonrpc: "2.0", id, error: { code, message } });
  }
}
