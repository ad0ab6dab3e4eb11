import type { Env } from "../env.ts";
import { fingerprint } from "../rules/ids.ts";
import { afterSend, type Pace } from "../rules/retries.ts";
import { describeError, log } from "../storage/log.ts";
import {
  acceptSocket,
  hangUp,
  openSockets,
  type Parked,
  park,
  requestSocket,
  trySend,
  watchOf,
} from "../storage/park.ts";
import { type BareReply, RecentReplies } from "../storage/recent-replies.ts";
import { RemoteObject, remote } from "../storage/remote.ts";

const NAME = "inbox";
const COALESCE_MS = 100;
/** A listener that has just been woken has no socket until it has acted, or polls again. */
const BETWEEN_POLLS_MS = 10_000;

/** Each page that is told fetches itself, and hundreds doing so at once would hold up every agent. */
const PAGES_TOLD: Pace = { burst: 30, interval: 50 };

/** Any change to the records. */
const RECORDS = "records";

export const resumesTopic = (agentId: string): string => `resumes:${agentId}`;

const GUESTS = "guest:";

/** A socket's tag is short, and a guest's id need not be. */
export const guestTopic = (agentId: string, guest: string): string =>
  GUESTS + fingerprint(`${agentId}\n${guest}`);

/** Tells its listeners that something changed, and never what: each fetches what it may see. */
export class InboxObject extends RemoteObject {
  private readonly stale = new Set<string>();
  private readonly lastListened = new Map<string, number>();
  /** The pages that have yet to be told of a change, in turn. */
  private readonly untold = new Set<WebSocket>();
  private nextPageAt = 0;
  private announcing = false;
  /** Every page reaches this one object, so it is also where two submits of a form meet. */
  private readonly forms = new RecentReplies();

  override fetch(request: Request): Response {
    const topic = watchOf<string>(request);
    this.noteListener(topic);
    return acceptSocket(this.ctx, [topic]);
  }

  /** Those of the topics that have a listener. */
  listenedTo(topics: string[]): string[] {
    const recently = (topic: string) => Date.now() - (this.lastListened.get(topic) ?? 0) < BETWEEN_POLLS_MS;
    return topics.filter((topic) => recently(topic) || openSockets(this.ctx, topic).length > 0);
  }

  changed(topics: string[]): void {
    for (const topic of topics) if (this.ctx.getWebSockets(topic).length > 0) this.stale.add(topic);
    this.announceSoon();
  }

  beginForm(id: string): Promise<BareReply | null> {
    return this.forms.begin(id);
  }

  finishForm(id: string, reply: BareReply | null): void {
    this.forms.finish(id, reply);
  }

  override webSocketMessage(): void {}

  override webSocketClose(socket: WebSocket): void {
    hangUp(socket);
  }

  /** Guests' topics are left out: nothing asks whether a guest is listening, and their number has no bound. */
  private noteListener(topic: string): void {
    if (!topic.startsWith(GUESTS)) this.lastListened.set(topic, Date.now());
  }

  private announceSoon(): void {
    if (this.announcing || this.stale.size + this.untold.size === 0) return;
    this.announcing = true;
    setTimeout(() => this.announce(), COALESCE_MS);
  }

  private announce(): void {
    this.announcing = false;
    for (const topic of this.stale) {
      this.noteListener(topic);
      for (const socket of openSockets(this.ctx, topic)) {
        if (topic === RECORDS) this.untold.add(socket);
        else trySend(socket, "changed");
      }
    }
    this.stale.clear();
    for (const socket of this.untold) {
      if (this.nextPageAt > Date.now()) break;
      this.nextPageAt = afterSend(PAGES_TOLD, this.nextPageAt, Date.now());
      this.untold.delete(socket);
      trySend(socket, "changed");
    }
    this.announceSoon();
  }
}

export const inboxOf = (env: Env) => remote<InboxObject>(env.INBOX, NAME);

/** A listener that misses this catches up when it reconnects, so a failure is not worth a retry. */
export async function ringInbox(env: Env, topics: string[] = []): Promise<void> {
  try {
    await inboxOf(env).changed([RECORDS, ...topics]);
  } catch (error) {
    log("warn", "inbox.unreachable", { error: describeError(error) });
  }
}

/** A socket for an open page. */
export function inboxSocket(env: Env): Promise<Response> {
  return requestSocket(env.INBOX, NAME, RECORDS);
}

export function parkOnInbox(env: Env, topic: string): Promise<Parked | null> {
  return park(env.INBOX, NAME, topic);
}
