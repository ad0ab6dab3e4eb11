import type { Allowed, Ask, ToolDetails } from "../../client/index.ts";
import { isObject } from "../../rules/is-object.ts";
import { canonicalJson } from "../../rules/json.ts";
import { messageOf, progress } from "../terminal.ts";
import type { Approvals } from "./approvals.ts";
import {
  INVALID_REQUEST,
  type Message,
  readFromClient,
  repliesIn,
  replyTo,
  type ToolCall,
  withValue,
} from "./messages.ts";

const PROGRESS_MS = 2000;
/** Progress must rise, and the server's own comes next under the same token. So the gate's stays near zero. */
const PROGRESS_STEP = 2 ** -30;
/** Each request has this in its `_meta` from the revision 2026-07-28 on, in which a result names its type. */
const REVISION = "io.modelcontextprotocol/protocolVersion";

interface Held {
  call: ToolCall;
  unwanted: AbortController;
  cancelled?: true;
  /** Set once the server has it. */
  running?: Allowed;
}

const metaOf = ({ params }: ToolCall) => (isObject(params._meta) ? params._meta : {});

const listIn = (value: unknown) => (Array.isArray(value) ? value.filter(isObject) : []);

/** A call that needs more input is sent again, with the state that the server gave. */
const roundOf = ({ name, arguments: args }: ToolCall, state: unknown) => canonicalJson([name, args, state]);

/** Stands between an MCP client and its server. It holds each tool call, and passes all else as it was written. */
export class Gate {
  readonly #approvals: Approvals;
  readonly #send: Record<"client" | "server", (line: string) => Promise<void>>;
  readonly #calls = new Map<unknown, Held>();
  readonly #deciding = new Set<Promise<void>>();
  /** The ids of the requests whose replies describe the server or its tools. */
  readonly #describing = new Set<unknown>();
  readonly #tools = new Map<unknown, ToolDetails>();
  /** Approved calls that the server has asked to be sent again. Each may be, once. */
  readonly #nextRounds = new Map<string, Allowed>();
  #serverGone = false;

  constructor(approvals: Approvals, send: Record<"client" | "server", (line: string) => Promise<void>>) {
    this.#approvals = approvals;
    this.#send = send;
  }

  async fromClient(line: string): Promise<void> {
    if (line.trim() === "") return;
    const incoming = readFromClient(line);
    if (incoming.type === "call") return this.#hold(incoming.call);
    if (incoming.type === "refused") {
      progress(`holdpoint: A message was not passed on. ${incoming.reason}`);
      return incoming.reply === null ? undefined : this.#send.client(incoming.reply);
    }
    for (const { id, method, params } of incoming.messages) {
      if (method === "initialize" || method === "tools/list") this.#describing.add(id);
      if (method === "notifications/cancelled") this.#cancel(params?.requestId);
    }
    return this.#send.server(incoming.line);
  }

  fromServer(line: string): Promise<void> {
    let passed = line;
    for (const reply of this.#calls.size + this.#describing.size > 0 ? repliesIn(line) : []) {
      if (this.#describing.delete(reply.id)) this.#learn(reply.result);
      const { call, running } = this.#calls.get(reply.id) ?? {};
      if (!call || !running) continue;
      this.#calls.delete(reply.id);
      this.#conclude(call, running, reply);
      // The model must know that what ran is not what it sent, or what the person said of it.
      if (running.message && Array.isArray(reply.result?.content) && line.trimStart().startsWith("{"))
        passed = withValue(line, ["result", "content", -1], { type: "text", text: running.message });
    }
    return this.#send.client(passed);
  }

  /** Withdraws what waits for a person. A call that the policy allows still goes through. */
  async stopAsking(reason: string): Promise<void> {
    for (const { unwanted } of this.#calls.values()) unwanted.abort(new Error(reason));
    await Promise.all(this.#deciding);
  }

  /** Replies to every call that the server now never will. */
  async serverExited(): Promise<void> {
    this.#serverGone = true;
    await this.stopAsking("The MCP server has exited.");
    for (const { call, running } of this.#calls.values()) {
      const summary =
        "The MCP server exited before it replied, so the call may or may not have taken effect.";
      if (running) this.#approvals.report(running, { ok: false, summary });
      await this.#fail(call, summary);
    }
  }

  async #hold(call: ToolCall): Promise<void> {
    if (this.#calls.has(call.id)) {
      const message = "Another tool call with this id is still open.";
      return this.#send.client(replyTo(call.writtenId, "error", { code: INVALID_REQUEST, message }));
    }
    const held = { call, unwanted: new AbortController() };
    this.#calls.set(call.id, held);
    const deciding: Promise<void> = this.#decide(held).then(() => void this.#deciding.delete(deciding));
    this.#deciding.add(deciding);
  }

  async #decide(held: Held): Promise<void> {
    const { call } = held;
    const verdict = await this.#verdictOn(held).catch((error: unknown) => ({
      allowed: false as const,
      message: `The call did not run, since Holdpoint gave no decision. ${messageOf(error)}`,
    }));
    if (verdict.allowed && !held.cancelled && !this.#serverGone) {
      held.running = verdict;
      const unedited = canonicalJson(verdict.arguments) === canonicalJson(call.arguments);
      const line = unedited ? call.line : withValue(call.line, ["params", "arguments"], verdict.arguments);
      return void this.#send.server(line);
    }
    const dropped = `The call did not run: ${held.cancelled ? "the client cancelled it" : "the MCP server has exited"}.`;
    if (verdict.allowed) this.#approvals.report(verdict, { ok: false, summary: dropped });
    if (held.cancelled) return;
    this.#calls.delete(call.id);
    await this.#fail(call, verdict.allowed ? dropped : verdict.message);
  }

  async #verdictOn({ call, unwanted }: Held) {
    const round = roundOf(call, call.params.requestState);
    const earlier = this.#nextRounds.get(round);
    if (earlier && this.#nextRounds.delete(round)) return earlier;
    const { progressToken } = metaOf(call);
    let [message, beats] = ["Waiting for Holdpoint", 0];
    const beat = () => {
      if (progressToken === undefined || unwanted.signal.aborted) return;
      const params = { progressToken, progress: ++beats * PROGRESS_STEP, message };
      void this.#send.client(JSON.stringify({ jsonrpc: "2.0", method: "notifications/progress", params }));
    };
    const onAsk = ({ url }: Ask) => {
      message = `Waiting for a person: ${url}`;
      progress(`holdpoint: ${message}`);
      beat();
    };
    const timer = setInterval(beat, PROGRESS_MS);
    try {
      return await this.#approvals.decide(call, this.#tools.get(call.name) ?? {}, unwanted.signal, onAsk);
    } finally {
      clearInterval(timer);
    }
  }

  /** A cancelled call gets no reply. If it was running, nobody will learn how it went. */
  #cancel(id: unknown): void {
    const held = this.#calls.get(id);
    if (!held) return;
    this.#calls.delete(id);
    held.cancelled = true;
    held.unwanted.abort();
  }

  #learn(result: Message["result"]): void {
    const { tools, serverInfo } = result ?? {};
    if (isObject(serverInfo) && typeof serverInfo.name === "string")
      this.#approvals.serverName = serverInfo.name;
    for (const { name, title, annotations, inputSchema } of listIn(tools)) {
      const shown = title ?? (isObject(annotations) ? annotations.title : undefined);
      this.#tools.set(name, {
        title: typeof shown === "string" ? shown.trim() : undefined,
        schema: isObject(inputSchema) ? inputSchema : undefined,
      });
    }
  }

  #conclude(call: ToolCall, allowed: Allowed, { result, error }: Message): void {
    if (result?.resultType === "input_required") {
      if (allowed.ask) this.#nextRounds.set(roundOf(call, result.requestState), allowed);
    } else if (!result || result.isError) {
      const summary = [error?.message, ...listIn(result?.content).map(({ text }) => text)].filter(Boolean);
      this.#approvals.report(allowed, { ok: false, summary: summary.join("\n") });
    } else if (!result.task && result.resultType !== "task") {
      // A task has only been started. What a call returns is kept off its card, since it may be private.
      this.#approvals.report(allowed, { ok: true });
    }
  }

  #fail(call: ToolCall, text: string): Promise<void> {
    const typed = REVISION in metaOf(call) && { resultType: "complete" };
    return this.#send.client(
      replyTo(call.writtenId, "result", { content: [{ type: "text", text }], isError: true, ...typed }),
    );
  }
}
