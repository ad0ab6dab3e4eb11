import type { Me } from "../contract/access.ts";
import { Asker } from "./asker.ts";
import { Groups } from "./groups.ts";
import { Guests } from "./guests.ts";
import { Notifications } from "./notifications.ts";
import { type CallOptions, fromEnvironment, type HoldpointOptions } from "./options.ts";
import { Policies } from "./policies.ts";
import { Sessions } from "./sessions.ts";
import { StandingApprovals } from "./standing-approvals.ts";
import { Tasks } from "./tasks.ts";
import { type RequestOptions, Transport } from "./transport.ts";

/** A client for an agent or a member. With no options it reads the HOLDPOINT_* variables. */
export class Holdpoint extends Asker {
  readonly url: string;
  /** The name of the session that its asks go to, if it has one. */
  readonly session: string | undefined;
  readonly task: string | undefined;
  readonly sessions: Sessions;
  readonly tasks: Tasks;
  readonly policies: Policies;
  readonly groups: Groups;
  readonly guests: Guests;
  readonly notifications: Notifications;
  readonly standingApprovals: StandingApprovals;
  readonly #transport: Transport;

  constructor(options: HoldpointOptions = {}) {
    const { session = fromEnvironment("HOLDPOINT_SESSION"), task = fromEnvironment("HOLDPOINT_TASK") } =
      options;
    const placement = { session: session ?? undefined, task: task ?? undefined };
    const transport = new Transport(options);
    super(transport, placement);
    this.url = transport.url;
    this.session = placement.session;
    this.task = placement.task;
    this.sessions = new Sessions(transport, placement.task);
    this.tasks = new Tasks(transport);
    this.notifications = new Notifications(transport);
    this.groups = new Groups(transport);
    this.guests = new Guests(transport);
    this.standingApprovals = new StandingApprovals(transport);
    this.policies = new Policies(transport);
    this.#transport = transport;
  }

  me(options: CallOptions = {}): Promise<Me> {
    return this.request("GET", "/v1/me", options);
  }

  /** Any route of the API. A POST is retried only if it has a `key`, or if the server turned it away. */
  request<Value>(method: string, route: string, options: RequestOptions = {}): Promise<Value> {
    return this.#transport.send(method, route, {
      once: method === "POST" && options.key === undefined,
      ...options,
    });
  }
}
