export type { Agent, Me, Member } from "../contract/access.ts";
export type { Answer, Ask, AskOf, AskStatus, CallResult, CancelReason, Outcome } from "../contract/ask.ts";
export type { AskInput, AskKind, Option, Question } from "../contract/ask-request.ts";
export type { Decision } from "../contract/decision.ts";
export type { DecisionResult } from "../contract/decisions.ts";
export type { ProblemBody } from "../contract/errors.ts";
export type { GuestLink } from "../contract/guest.ts";
export type { Policy, PolicyChange, PolicyPreview, Replay, Trial } from "../contract/policy-editing.ts";
export type { ProofClaims } from "../contract/proof.ts";
export type { Group, GroupUses, Route, Vote } from "../contract/route.ts";
export type { Message, Session, SessionDetail, SessionEvent, StartInput } from "../contract/session.ts";
export type { Offer, Remember, StandingApproval } from "../contract/standing-approval.ts";
export type { DueResume, Listeners, Resume, RunFailure, Task } from "../contract/task.ts";
export type { ToolStatistics } from "../contract/tool-statistics.ts";
export type { Json, Page } from "../contract/values.ts";
export type { WebhookEvent } from "../contract/webhook.ts";
export type { Asker, AskOptions, InputOf, SecretResult, WaitOptions } from "./asker.ts";
export { HoldpointError, type HoldpointErrorCode, hasCode } from "./errors.ts";
export type { RunEvent } from "./events.ts";
export type { Guarded, GuardOptions, GuardResult } from "./guard.ts";
export { Holdpoint } from "./holdpoint.ts";
export type { CallOptions, HoldpointOptions, KeyedOptions, Retry } from "./options.ts";
export { everyItem } from "./pages.ts";
export { type ApprovalToVerify, verifyApproval } from "./proofs.ts";
export type { AskResult } from "./result.ts";
export type { Run } from "./run.ts";
export type { ToolDetails } from "./tool-details.ts";
export type {
  Allowed,
  ApprovalFields,
  Authorization,
  AuthorizeOptions,
  Call,
  Refused,
  Report,
} from "./tools.ts";
export { type VerifiedWebhook, verifyWebhook, type WebhookToVerify } from "./webhooks.ts";
