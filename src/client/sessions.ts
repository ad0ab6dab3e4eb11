import type {
  ActivityInput,
  EndInput,
  EventsQuery,
  MessageEvent,
  Session,
  SessionDetail,
  SessionEvent,
  SessionQuery,
  StartedSession,
  StartInput,
  Timeline,
} from "../contract/session.ts";
import type { TerminalStatus } from "../contract/terminal.ts";
import type { Page } from "../contract/values.ts";
import { type FollowOptions, follow } from "./events.ts";
import { type CallOptions, type KeyedOptions, randomKey } from "./options.ts";
import { Run } from "./run.ts";
import { path, type Transport } from "./transport.ts";

const LEASE_SECONDS = 120;

export class Sessions {
  readonly #transport: Transport;
  readonly #task: string | undefined;

  constructor(transport: Transport, task: string | undefined) {
    this.#transport = transport;
    this.#task = task;
  }

  /** Starts a run through its task's gate. The lease is two minutes unless you set another, or null for none. */
  async start(input: StartInput = {}, { key = randomKey(), signal }: KeyedOptions = {}): Promise<Run> {
    const { task = this.#task, leaseSeconds = LEASE_SECONDS } = input;
    const request = { body: { ...input, task, leaseSeconds }, key, signal };
    return new Run(
      this.#transport,
      await this.#transport.send<StartedSession>("POST", "/v1/sessions", request),
    );
  }

  get(id: string, options: CallOptions = {}): Promise<SessionDetail> {
    return this.#transport.send("GET", path`/v1/sessions/${id}`, options);
  }

  /** One of the calling agent's own sessions. */
  byName(name: string, options: CallOptions = {}): Promise<SessionDetail> {
    return this.#transport.send("GET", path`/v1/sessions/by-name/${name}`, options);
  }

  list(query: Partial<SessionQuery> = {}, options: CallOptions = {}): Promise<Page<Session>> {
    return this.#transport.send("GET", "/v1/sessions", { ...options, query });
  }

  /** One page of the timeline. */
  timeline(
    id: string,
    { wait, ...query }: Partial<EventsQuery> = {},
    options: CallOptions = {},
  ): Promise<Timeline> {
    return this.#transport.send("GET", path`/v1/sessions/${id}/events`, { ...options, query, wait });
  }

  /** Every event as it happens, until the session ends. Outcomes seen here do not count as delivered. */
  follow(id: string, options: FollowOptions = {}): AsyncGenerator<SessionEvent> {
    return follow(this.#transport, id, options);
  }

  end(id: string, body: EndInput, options: CallOptions = {}): Promise<SessionDetail> {
    return this.#transport.send("POST", path`/v1/sessions/${id}/end`, { ...options, body });
  }

  /** An agent says what its named session is doing. The reply shows whether a person has ended it. */
  reportActivity(body: ActivityInput, options: CallOptions = {}): Promise<SessionDetail> {
    return this.#transport.send("POST", "/v1/sessions/activity", { ...options, body });
  }

  /** Shows the end of a run's output on its page. */
  async showOutput(id: string, text: string, options: CallOptions = {}): Promise<void> {
    await this.#transport.send("PUT", path`/v1/sessions/${id}/output`, { ...options, body: { text } });
  }

  /** A member's message that cancels the run's pending questions and approvals, and takes their place. */
  steer(id: string, text: string, options: KeyedOptions = {}): Promise<MessageEvent> {
    return this.#say(id, { text, steer: true }, options);
  }

  /** A member's message that cancels nothing. */
  message(id: string, text: string, options: KeyedOptions = {}): Promise<MessageEvent> {
    return this.#say(id, { text, steer: false }, options);
  }

  /** Whether `holdpoint terminal` is attached to the session, and how many watch it. */
  terminal(id: string, options: CallOptions = {}): Promise<TerminalStatus> {
    return this.#transport.send("GET", path`/v1/sessions/${id}/terminal`, options);
  }

  /** A member types in the session's terminal. `\r` is Enter. Keys that may have arrived are never sent again. */
  async type(id: string, text: string, options: CallOptions = {}): Promise<void> {
    const request = { ...options, body: { text }, once: true };
    await this.#transport.send("POST", path`/v1/sessions/${id}/terminal/input`, request);
  }

  #say(id: string, body: unknown, { key = randomKey(), signal }: KeyedOptions): Promise<MessageEvent> {
    return this.#transport.send("POST", path`/v1/sessions/${id}/messages`, { body, key, signal });
  }
}
