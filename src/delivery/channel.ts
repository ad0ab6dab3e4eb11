import type { Identity } from "../auth/identity.ts";
import type { Env } from "../env.ts";
import type { Destination } from "../records/destinations.ts";
import type { AskNotice, Notice } from "../rules/notice.ts";
import type { Pace, RetryPolicy } from "../rules/retries.ts";

/** What a courier delivers: a notice from a session or a task, a test, or a job that its channel queued (stored as `errand`). */
export type Message =
  | Notice
  | { id: string; at: number; type: "test" }
  | { id: string; at: number; type: "errand"; errand: unknown };

/** What a channel stores about one destination, by key. */
export interface ChannelState {
  get<Value>(key: string): Value | undefined;
  /** A channel that stores a value about an ask is told when that ask is erased. */
  set(key: string, value: unknown, options: { keepFor: number; askId?: string }): void;
  delete(key: string): void;
  /** Whether any value is stored about this ask. */
  mention(askId: string): boolean;
}

/** A destination and its member, as they stand now. */
export interface Recipient {
  env: Env;
  destination: Destination;
  identity: Identity;
  /** For links. */
  origin: string;
  state: ChannelState;
  /** Queues work that comes back to `deliver`, with the courier's pace and retries. */
  queue(job: unknown): void;
}

export interface Failure {
  /** `failed` is tried again, `refused` is not, and `gone` ends the destination. */
  kind: "failed" | "refused" | "gone";
  /** Shown to people. Never anything that the other end wrote, unless it is trusted. */
  error: string;
  status?: number;
  /** The other end asked for this message to wait so many milliseconds. */
  retryAfter?: number;
  /** The other end asked for all messages to wait so many milliseconds. */
  pauseFor?: number;
  /** Other messages would fail in the same way, so they wait in order behind this one. */
  holdsAll?: boolean;
}

/** `more`: one part was sent, and the same message should be delivered again for the next. */
export type Result = { kind: "sent" | "more"; status?: number } | { kind: "skipped" } | Failure;

/** One way of reaching people or programs. The courier does the queueing, retrying and access checks. */
export interface Channel {
  /** As in a destination's `channel`. */
  name: string;
  /** How many deliveries may be under way at once. Those about one ask or task never overlap. */
  lanes: number;
  retryPolicy: RetryPolicy;
  /** Whether sent messages are kept for a while, to be sent again. */
  keepsCopies: boolean;
  whenGone: "disable" | "delete";
  pace(destination: Destination): Pace;
  /** A notice waits this long for others, and up to `most` are delivered as one. */
  burst?: { gatherFor: number; most: number };
  /** `others` are the rest of a burst. */
  deliver(recipient: Recipient, message: Message, others?: AskNotice[]): Promise<Result>;
  /** A person's preferences hold back a notice of this ask. What they already have of it must still be kept true. */
  refresh?(recipient: Recipient, askId: string): void;
  /** Takes what came back from the destination, with access to the same state. */
  receive?(recipient: Recipient, input: unknown): Promise<void>;
}
