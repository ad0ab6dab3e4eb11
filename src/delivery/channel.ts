import type { Identity } from "../auth/identity.ts";
import type { Env } from "../env.ts";
import type { Destination } from "../records/destinations.ts";
import type { Notice } from "../rules/notice.ts";
import type { Pace, Patience } from "../rules/retries.ts";

/** What a courier carries: news from a session or a task, a test, or work that its channel set itself. */
export type Mail =
  | Notice
  | { id: string; at: number; type: "test" }
  | { id: string; at: number; type: "errand"; errand: unknown };

/** A channel's own durable notes on one destination. */
export interface Memos {
  get<Value>(key: string): Value | undefined;
  /** A channel that keeps a memo on an ask is told when that ask is erased. */
  set(key: string, value: unknown, options: { keepFor: number; askId?: string }): void;
  delete(key: string): void;
}

/** A destination and its member, as they stand now. */
export interface Post {
  env: Env;
  destination: Destination;
  identity: Identity;
  /** For links. */
  origin: string;
  memos: Memos;
  /** Queues work that comes back to `deliver`, with the courier's pace and retries. */
  queue(errand: unknown): void;
}

export interface Failure {
  /** `failed` is tried again, `refused` is not, and `gone` ends the destination. */
  kind: "failed" | "refused" | "gone";
  /** Shown to people. Never anything that the other end wrote, unless it is trusted. */
  error: string;
  status?: number;
  /** The other end asked for this mail to wait so many milliseconds. */
  retryAfter?: number;
  /** The other end asked for all mail to wait so many milliseconds. */
  pauseFor?: number;
  /** Other mail would fail in the same way, so it waits in order behind this. */
  holdsAll?: boolean;
}

/** `more`: one part was sent, and the same mail should be delivered again for the next. */
export type Result = { kind: "sent" | "more"; status?: number } | { kind: "skipped" } | Failure;

/** One way of reaching people or programs. The courier does the queueing, retrying and access checks. */
export interface Channel {
  /** As in a destination's `channel`. */
  name: string;
  /** How many deliveries may be under way at once. Those about one ask or task never overlap. */
  lanes: number;
  patience: Patience;
  /** Whether sent mail is kept for a while, to be sent again. */
  keepsCopies: boolean;
  whenGone: "disable" | "delete";
  pace(destination: Destination): Pace;
  deliver(post: Post, mail: Mail): Promise<Result>;
  /** Takes what came back from the destination, with access to the same memos. */
  receive?(post: Post, input: unknown): Promise<void>;
}
