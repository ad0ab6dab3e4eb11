import type { Ask, AskOf, AskQuery } from "../contract/ask.ts";
import type { AskInput } from "../contract/ask-request.ts";
import type { Decision, ReleasedSecret, ResultInput } from "../contract/decision.ts";
import type { DecisionResult } from "../contract/decisions.ts";
import type { Page } from "../contract/values.ts";
import { type CallOptions, type KeyedOptions, randomKey } from "./options.ts";
import { type AskResult, type KindOf, resultOf } from "./result.ts";
import { over } from "./socket.ts";
import { asHeader, path, sleep, type Transport } from "./transport.ts";

/** Where asks go unless they say otherwise. */
export interface Placement {
  session?: string;
  task?: string;
}

/** Keeps a loop of long-polls from spinning if something answers them all at once. */
export const SHORTEST_POLL_MS = 250;

/** The server keeps far less, but must see past its cut to mask a credential that spans it. */
const SENT_SUMMARY_CHARS = 20_000;

/** One method for each route under /v1/asks. */
export class Asks {
  readonly #transport: Transport;
  readonly #placement: Placement;

  constructor(transport: Transport, placement: Placement) {
    this.#transport = transport;
    this.#placement = placement;
  }

  /** Stores an ask and returns at once. A replay of its key returns the ask as it is now. */
  async create<Input extends AskInput>(
    input: Input,
    { key = randomKey(), signal, patient }: KeyedOptions & { patient?: boolean } = {},
  ): Promise<AskOf<KindOf<Input>>> {
    const { session = this.#placement.session, task = this.#placement.task } = input;
    const body = { ...input, session, task };
    const ask = await this.#transport.send<AskOf<KindOf<Input>>>("POST", "/v1/asks", {
      body,
      socket: over(session, { type: "ask", key: asHeader(key) || undefined, ask: body }),
      key,
      signal,
      patient,
    });
    this.#transport.warn(ask.warnings);
    return ask;
  }

  /** The ask now, or with `wait` as soon as it settles within that many seconds. */
  get(id: string, options: CallOptions & { wait?: number } = {}): Promise<Ask> {
    return this.#transport.send("GET", path`/v1/asks/${id}`, options);
  }

  /** The ask once it is no longer pending, however long that takes. */
  async settled(id: string, { signal }: CallOptions = {}): Promise<Ask> {
    let session: string | undefined;
    // The first read does not park, so a server that is not there is noticed soon.
    for (let wait = 0; ; wait = this.#transport.pollSeconds) {
      const sentAt = Date.now();
      const ask = await this.#transport.send<Ask>("GET", path`/v1/asks/${id}`, {
        wait,
        signal,
        patient: true,
        socket: over(session, { type: "wait", askId: id }),
      });
      if (ask.status !== "pending") return ask;
      session = ask.session?.name;
      if (wait > 0) await sleep(sentAt + SHORTEST_POLL_MS - Date.now(), signal);
    }
  }

  /** A settled ask as a typed result. Unless given one, each has a claim of its own, so only one can run an approved call. */
  resultOf(ask: Ask, given?: string): AskResult {
    const claim = ask.status === "approved" ? (given ?? randomKey()) : undefined;
    return resultOf(ask, async (options) => {
      await this.confirm(ask, { ...options, claim });
    });
  }

  /** Sends the receipt for a settled ask. An approved call needs a fresh random `claim`. */
  confirm(
    ask: { id: string; outcome: { digest: string } | null; session?: { name: string } },
    { claim, signal }: CallOptions & { claim?: string } = {},
  ): Promise<Ask> {
    const body = { digest: ask.outcome?.digest, claim };
    const socket = over(ask.session?.name, {
      type: "receipt",
      askId: ask.id,
      digest: body.digest ?? "",
      claim,
    });
    return this.#transport.send("POST", path`/v1/asks/${ask.id}/consumed`, { body, signal, socket });
  }

  /** Records how an approved call went, under the claim that took it. The first result stands. */
  report(id: string, result: ResultInput, options: CallOptions = {}): Promise<Ask> {
    const body = { ...result, summary: result.summary?.slice(0, SENT_SUMMARY_CHARS).toWellFormed() };
    return this.#transport.send("POST", path`/v1/asks/${id}/result`, { ...options, body });
  }

  list(query: Partial<AskQuery> = {}, options: CallOptions = {}): Promise<Page<Ask>> {
    return this.#transport.send("GET", "/v1/asks", { ...options, query });
  }

  /** An agent withdraws its ask, or a member calls it off. */
  cancel(id: string, { comment, signal }: CallOptions & { comment?: string } = {}): Promise<Ask> {
    return this.#transport.send("POST", path`/v1/asks/${id}/cancel`, { body: { comment }, signal });
  }

  /** The loser of a race gets `already_settled`, with the winner in `error.problem.ask`. */
  answer(id: string, decision: Decision, { key = randomKey(), signal }: KeyedOptions = {}): Promise<Ask> {
    return this.#transport.send("POST", path`/v1/asks/${id}/answer`, { body: decision, key, signal });
  }

  /** Up to 50 decisions, each made or refused on its own. */
  async answerMany(
    items: { askId: string; decision: Decision }[],
    { key = randomKey(), signal }: KeyedOptions = {},
  ): Promise<DecisionResult[]> {
    const request = { body: { items }, key, signal };
    return (await this.#transport.send<{ items: DecisionResult[] }>("POST", "/v1/decisions", request)).items;
  }

  /** The other pending asks with the same content that the member may decide. */
  async alike(id: string, options: CallOptions = {}): Promise<Ask[]> {
    return (await this.#transport.send<Page<Ask>>("GET", path`/v1/asks/${id}/alike`, options)).items;
  }

  /** Takes back one's own decision, while its `undoSeconds` last. */
  undo(id: string, options: CallOptions = {}): Promise<Ask> {
    return this.#transport.send("POST", path`/v1/asks/${id}/undo`, options);
  }

  /** Takes back an approval. If the agent has claimed it, this fails with `already_consumed`. */
  revoke(id: string, options: CallOptions = {}): Promise<Ask> {
    return this.#transport.send("POST", path`/v1/asks/${id}/revoke`, options);
  }

  /** Closes a question or an approval undecided, and has the agent explain and ask again. */
  askBack(id: string, text: string, options: CallOptions = {}): Promise<Ask> {
    return this.#transport.send("POST", path`/v1/asks/${id}/ask-back`, { ...options, body: { text } });
  }

  /** Gives an ask to other members and groups. Its quorum and exceptions stay. */
  reassign(id: string, to: string[], options: CallOptions = {}): Promise<Ask> {
    return this.#transport.send("POST", path`/v1/asks/${id}/reassign`, { ...options, body: { to } });
  }

  /** A signed proof of an approved call, for the service that runs it to check with `verifyApproval`. */
  async proof(id: string, options: CallOptions = {}): Promise<string> {
    return (await this.#transport.send<{ jws: string }>("GET", path`/v1/asks/${id}/proof`, options)).jws;
  }

  /** A provided secret's value. The first running session to ask for it owns it. */
  release(id: string, sessionId: string, options: CallOptions = {}): Promise<ReleasedSecret> {
    return this.#transport.send("POST", path`/v1/asks/${id}/release`, { ...options, body: { sessionId } });
  }
}
