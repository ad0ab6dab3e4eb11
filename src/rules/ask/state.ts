import type { AskStatus, CancelReason, Delivery, HeldAnswer } from "../../contract/ask.ts";
import type { AskRequest } from "../../contract/ask-request.ts";
import type { Route } from "../../contract/route.ts";
import type { Offer } from "../../contract/standing-approval.ts";
import type { ToolPolicy, ToolRule } from "../../contract/tool-policy.ts";
import type { Author, Door, Json, Named } from "../../contract/values.ts";
import type { Act } from "../access.ts";
import { isBlocking } from "../card/blocker.ts";
import type { Attempt } from "../idempotency.ts";
import type { Coverage } from "../policy/offers.ts";

type Without<Union, Keys extends PropertyKey> = Union extends unknown ? Omit<Union, Keys> : never;

/** What the agent asked. */
export type AskContent = Without<AskRequest, "session" | "sessionTitle" | "task" | "route">;

export interface GivenAnswer {
  selected?: string[];
  text?: string;
  skipped?: true;
}

/** A standing approval, as the approval that made it keeps it. */
export interface Remembered {
  id: string;
  coverage: Coverage;
  /** Null if it covers all of the agent's sessions. */
  sessionId: string | null;
  expiresAt: number | null;
}

/** What a decision, an expiry or a cancellation amounts to. */
export interface Resolution {
  status: Exclude<AskStatus, "pending">;
  /** In the order of the questions. */
  answers?: GivenAnswer[];
  comment?: string;
  text?: string;
  /** Set only when they differ from the agent's. */
  editedArguments?: Json;
  reason?: CancelReason;
  message?: string;
  /** The message asks for an explanation, and gives no instruction. */
  askedBack?: true;
  /** Of a routed call: all whose approvals counted. */
  approvers?: Author[];
  /** The rule that denied the call. */
  rule?: ToolRule;
  /** The standing approvals that covered the call. */
  coveredBy?: { id: string; label: string }[];
  remembered?: Remembered;
}

export interface Settlement extends Resolution, Act {
  at: number;
  digest: string;
}

export interface HeldDecision {
  state: HeldAnswer["state"];
  at: number;
  by: Author;
  via: Door;
  resolution: Resolution;
}

/** A decision that has passed every check, and has yet to take effect. */
export interface GivenDecision {
  resolution: Resolution;
  by: Author;
  via: Door;
  /** A provided secret, encrypted. */
  sealed: string | null;
  /** With a standing approval: the policies by which it covers the session's other calls. */
  policies?: { agent: ToolPolicy; workspace?: ToolPolicy };
}

export interface StoredRoute extends Required<Route> {
  /** How many of its escalations have happened. Their people are in `to`. */
  escalated: number;
  /** What each addressee was called when the route was set. */
  names: Record<string, string>;
  rule?: string;
  unreachable: boolean;
  /** Those from whom it has been reassigned, whose chats may still show it. */
  former?: string[];
}

export interface StoredVote {
  by: Author;
  at: number;
  via: Door;
  comment?: string;
}

/** An ask as the task, the records and the couriers know it. Stored, so change it only by adding. */
export interface AskRecord {
  id: string;
  version: number;
  agent: Named;
  session: Named & { title: string | null };
  task: string | null;
  content: AskContent;
  warnings: string[];
  createdAt: number;
  expiresAt: number | null;
  settlement: Settlement | null;
  delivery: Delivery | null;
  /** A question under review that no admin has passed. It stays so if it closes first. */
  withheld: boolean;
  heldDecision: HeldDecision | null;
  redacted: boolean;
  work: { branch: string | null; saved: boolean | null } | null;
  /** When its approval was revoked, before any run had claimed it. */
  revokedAt?: number;
  /** How the claimed call went. */
  result?: { ok: boolean; summary: string | null; at: number };
  offers?: Offer[];
  /** An admin gave or passed the words in its outcome, so any agent may read them. */
  fromAdmin?: boolean;
  /** A decision that its author may still undo. The decision itself stays in the session. */
  undoable?: { by: Author; until: number; status: Resolution["status"]; edited?: boolean };
  route?: StoredRoute;
  votes?: StoredVote[];
  /** The ask on which a person asked back, and what they asked, unless that has been erased. */
  follows?: { id: string; askedBack?: { by: Author; text: string } };
  /** A rule or a standing approval settled it as it was made, so nobody is told of it. */
  unasked?: true;
}

export interface StoredSecret {
  /** Null once erased. */
  sealed: string | null;
  /** The session to which it was released. */
  owner: string | null;
}

/** What never leaves the session's object. */
export interface InternalState {
  requestBody: string;
  decisions: Attempt[];
  /** Its agent has read the outcome. */
  returned: boolean;
  /** The outcome went to a parked wait, whose client may have gone. */
  pushed?: boolean;
  claim: string | null;
  secret: StoredSecret | null;
  askedVia?: Door;
  delayed?: GivenDecision;
  /** The rule that sent the call to a person, for the audit log. */
  askedBy?: ToolRule;
  /** The ask that keeps a copy of what was asked back on this one. */
  followedBy?: string;
}

export interface AskState extends AskRecord {
  internal: InternalState;
}

export function recordOf({ internal: _internal, ...record }: AskState): AskRecord {
  return record;
}

export function statusOf(ask: AskRecord): AskStatus {
  return ask.settlement?.status ?? "pending";
}

export function isPending(ask: AskRecord): boolean {
  return ask.settlement === null;
}

export function isAnswerHeld(ask: AskRecord): boolean {
  return ask.heldDecision?.state === "held";
}

export function isSteerable({ content }: AskRecord): boolean {
  return content.kind === "question" || content.kind === "approval";
}

export function isUnclaimedApproval(ask: AskRecord): boolean {
  return ask.settlement?.status === "approved" && ask.delivery !== "consumed" && ask.revokedAt === undefined;
}

export function isBlocker({ content }: AskRecord): boolean {
  return isBlocking(content);
}

export function holdsUpSession(ask: AskRecord): boolean {
  return isBlocker(ask) || ask.content.kind === "approval";
}

export function outlivesSession(ask: AskRecord): boolean {
  return ask.task !== null && isBlocker(ask) && !ask.content.bindToSession;
}

/** A task's record is open to everyone, so tool arguments stay out of it. */
export function isInTaskRecord(ask: AskRecord): boolean {
  return ask.task !== null && ask.content.kind !== "approval";
}

/** Whether a person told the agent something that a later run needs. */
export function carriesAnswer({ settlement, revokedAt }: AskRecord): boolean {
  if (settlement === null || revokedAt !== undefined) return false;
  const { status, reason } = settlement;
  return reason === "steered" || ["answered", "skipped", "approved", "rejected"].includes(status);
}
