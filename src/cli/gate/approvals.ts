import { runWhenGone } from "../../../bin/launcher.js";
import { SHORTEST_POLL_MS } from "../../client/asks.ts";
import type { Allowed, Ask, Authorization, ToolDetails } from "../../client/index.ts";
import { randomKey } from "../../client/options.ts";
import type { Report } from "../../client/tools.ts";
import { path, sleep } from "../../client/transport.ts";
import { isObject } from "../../rules/is-object.ts";
import { connectAgent } from "../connection.ts";
import { oneLine } from "../terminal.ts";
import { folded, type ToolCall } from "./messages.ts";

export interface GateFlags {
  name?: string;
  expiresIn?: number;
  edit: boolean;
}

/** Long enough for a restart of Holdpoint, and shorter than a client waits for a tool. */
const OUTAGE_SECONDS = 15;
const POLL_SECONDS = 25;
const LEAVING_MS = 2000;

/** A server that ignores case may read `Path` as the `path` that a rule is about. */
function hasLookalikeKey(value: unknown, declared: string[] = []): boolean {
  if (typeof value !== "object" || value === null) return false;
  const keys = [...new Set([...Object.keys(value), ...declared])];
  const added = new Set(keys.map(folded)).size - new Set(declared.map(folded)).size;
  return added < keys.length - declared.length || Object.values(value).some((part) => hasLookalikeKey(part));
}

function propertiesOf({ schema }: ToolDetails): string[] {
  return isObject(schema) && isObject(schema.properties) ? Object.keys(schema.properties) : [];
}

/** The gate's side of Holdpoint: one session, in which each call is judged, asked about, claimed and reported. */
export class Approvals {
  /** What the server calls itself, once it has said. */
  serverName: string;
  readonly #flags: GateFlags;
  readonly #client = connectAgent({ connectSeconds: 3, retrySeconds: OUTAGE_SECONDS });
  readonly #session = this.#client.session ?? `gate-${randomKey().slice(0, 12)}`;
  readonly #leaving = new AbortController();
  readonly #unsent = new Set<Promise<unknown>>();
  #used = false;

  constructor(program: string, flags: GateFlags) {
    this.serverName = program;
    this.#flags = flags;
  }

  /** Throws if Holdpoint cannot say, or if `unwanted` aborts while a person is being asked. */
  async decide(
    call: ToolCall,
    details: ToolDetails,
    unwanted: AbortSignal,
    onAsk: (ask: Ask) => void,
  ): Promise<Authorization> {
    const { name: prefix, edit, expiresIn } = this.#flags;
    const { tools } = this.#client;
    const name = prefix ? `mcp__${prefix}__${call.name}` : call.name;
    this.#used = true;
    // Not aborted by `unwanted`: an ask that was stored but never seen could not be withdrawn.
    const requested = await tools.request(
      { ...details, name, arguments: call.arguments },
      {
        session: this.#session,
        sessionTitle: this.#client.session ? undefined : oneLine(`MCP: ${prefix ?? this.serverName}`, 80),
        allowEdit: edit,
        expiresIn,
        alwaysAsk: hasLookalikeKey(call.arguments, propertiesOf(details)),
        signal: AbortSignal.timeout(2 * OUTAGE_SECONDS * 1000),
      },
    );
    if ("allowed" in requested) return requested;
    if (requested.status !== "pending") return tools.claim(requested);
    const settling = this.#settled(requested, unwanted);
    onAsk(requested);
    return tools.claim(await settling);
  }

  report(allowed: Allowed, report: Report): void {
    this.#finish(this.#client.tools.report(allowed, report));
  }

  /** Gives what is still being sent a moment, and ends the session if it is the gate's own. */
  async close(): Promise<void> {
    const signal = AbortSignal.timeout(LEAVING_MS);
    signal.addEventListener("abort", () => this.#leaving.abort());
    await Promise.all(this.#unsent);
    if (!this.#used || this.#client.session) return;
    const { sessions } = this.#client;
    await sessions
      .byName(this.#session, { signal })
      .then(({ id }) => sessions.end(id, { reason: "completed" }, { signal }))
      .catch(() => null);
  }

  /** Unlike the SDK's own wait, this gives up in an outage, or progress would keep the client waiting for good. */
  async #settled(first: Ask, signal: AbortSignal): Promise<Ask> {
    const { asks } = this.#client;
    const { id } = first;
    const dismiss = this.#withdrawIfKilled(id);
    try {
      let ask = first;
      while (ask.status === "pending") {
        const sentAt = Date.now();
        // A long-poll's retries are counted from when it began, so a plain read follows one that fails.
        ask = await asks.get(id, { wait: POLL_SECONDS, signal }).catch(() => asks.get(id, { signal }));
        if (ask.status === "pending") await sleep(sentAt + SHORTEST_POLL_MS - Date.now(), signal);
      }
      signal.throwIfAborted();
      dismiss();
      return ask;
    } catch (error) {
      const untilLeaving = { patient: true, once: false, signal: this.#leaving.signal };
      this.#finish(this.#client.request("POST", path`/v1/asks/${id}/cancel`, untilLeaving).finally(dismiss));
      throw error;
    }
  }

  /** With a session and no token, `holdpoint cancel` acts as the agent, even where a member is signed in. */
  #withdrawIfKilled(id: string): () => void {
    const { HOLDPOINT_TOKEN: _token, ...env } = process.env;
    const command = [process.execPath, ...process.argv.slice(1, 2), "cancel", id];
    return runWhenGone(command, { ...env, HOLDPOINT_SESSION: this.#session });
  }

  #finish(sending: Promise<unknown>): void {
    const sent: Promise<unknown> = sending.catch(() => null).then(() => this.#unsent.delete(sent));
    this.#unsent.add(sent);
  }
}
