import { nullOn } from "../../client/errors.ts";
import type { Holdpoint } from "../../client/index.ts";
import { fromEnvironment } from "../../client/options.ts";
import type { ActivityInput } from "../../contract/session.ts";
import type { Workplace } from "../../contract/workplace.ts";
import { connectAgent } from "../connection.ts";
import { sessionOfConversation, titleOf, workplaceOf } from "../workplace.ts";
import type { Client, HookEvent } from "./clients/client.ts";
import type { Deadline } from "./deadline.ts";
import { lightFetch } from "./http.ts";
import { ConversationState } from "./state.ts";

/** A hook runs after every tool call, so a server that is down must cost little. */
const BRIEF_REQUEST_MS = 3000;

export const briefly = () => ({ once: true, signal: AbortSignal.timeout(BRIEF_REQUEST_MS) });

type Activity = ActivityInput["activity"];

/** A person has ended the session, so the turn must end too. */
export class Stopped extends Error {}

/** One conversation with a coding agent and its session in Holdpoint, as one run of a hook sees them. */
export class Conversation {
  readonly client: Client;
  readonly event: HookEvent;
  readonly deadline: Deadline;
  readonly state: ConversationState;
  /** The name of its first session. */
  readonly name: string;
  /** The session's newest event at the last report. */
  lastSeq: number | undefined;
  #holdpoint: Holdpoint | undefined;
  #workplace: Workplace | undefined;

  constructor(client: Client, event: HookEvent, deadline: Deadline) {
    this.client = client;
    this.event = event;
    this.deadline = deadline;
    this.name = sessionOfConversation(client.name, event.session_id);
    this.state = new ConversationState(this.#given ? `${this.#given}-${this.name}` : this.name);
  }

  /** The session of a supervisor, such as `holdpoint run`, which starts and ends it. */
  get #given(): string | undefined {
    return fromEnvironment("HOLDPOINT_SESSION");
  }

  get holdpoint(): Holdpoint {
    this.#holdpoint ??= connectAgent({ connectSeconds: 3, retrySeconds: 10, fetch: lightFetch });
    return this.#holdpoint;
  }

  get session(): string {
    return this.state.get("session") ?? this.#given ?? this.name;
  }

  /** It runs git, so the events that come with every tool call leave it out. */
  describe(): { title: string; workplace: Workplace } {
    const { folder, number } = this.state.place(this.event.cwd || process.cwd());
    this.#workplace ??= workplaceOf(folder);
    return { title: titleOf(folder, this.#workplace.branch ?? "", number), workplace: this.#workplace };
  }

  /**
   * Tells the server what the agent is doing. If a person has ended the session this throws `Stopped`, unless
   * the event `begins` something new. A conversation outlives its session, and goes on in another.
   */
  async report(activity: Activity, { begins = false, detail }: { begins?: boolean; detail?: string } = {}) {
    const isNew = this.state.get("sessionId") === undefined;
    const described = (begins || isNew) && !this.#given ? this.describe() : {};
    const body = { session: this.session, activity, detail, ...described };
    const session = await this.holdpoint.sessions
      .reportActivity(body, briefly())
      // A 0.1.0 server has no such route.
      .catch(nullOn("not_found"));
    if (session === null) return;
    if (session.status !== "ended") {
      if (isNew) this.state.set("sessionId", session.id);
      this.lastSeq = session.lastSeq;
      return;
    }
    const stopped = !begins && (session.endedBy !== undefined || session.endReason === "cancelled");
    // The stop holds until the next prompt. Settings that have no hook for prompts get it once.
    if (!stopped || this.state.get("turn") === undefined) this.renew();
    if (stopped) throw new Stopped(`${session.endedBy?.name ?? "Someone"} stopped this run from Holdpoint.`);
    await this.report(activity, { begins, detail });
  }

  /** As `report`, where a server that cannot be reached must not keep the hook from its reply. */
  async tryReport(...what: Parameters<Conversation["report"]>): Promise<void> {
    await this.report(...what).catch((error) => {
      if (error instanceof Stopped) throw error;
    });
  }

  /** Leaves a session that has ended, for one that the next request will open. */
  renew(): void {
    const first = (this.#given ?? this.name).slice(0, 200);
    this.state.set("session", `${first}-${crypto.randomUUID().slice(0, 8)}`);
    for (const key of ["sessionId", "quietAt", "rest"] as const) this.state.delete(key);
  }

  /** The client has quit, or begun another conversation. This one may yet be resumed. */
  async end(): Promise<void> {
    const id = this.session === this.#given ? undefined : this.state.get("sessionId");
    // Unlike `completed`, this marks what never reached the model as interrupted.
    const reason = this.state.get("rest") ? "inconclusive" : "completed";
    this.state.clear();
    if (id === undefined) return;
    this.renew();
    await this.holdpoint
      .request("POST", `/v1/sessions/${id}/end`, { body: { reason }, ...briefly() })
      .catch(nullOn("session_ended"));
  }
}
