import type { CancelReason } from "../../contract/ask.ts";
import type { Message } from "../../contract/session.ts";
import type { Act } from "../access.ts";

/** What other objects tell a session through their outboxes. Each may arrive more than once. */
export type SessionCommand =
  | { type: "cancel"; askId: string; reason: CancelReason; act: Act }
  | { type: "revoke"; act: Act }
  /** A person stopped or steered a later run, which would have claimed this approval. */
  | { type: "revoke_approval"; askId: string; act: Act }
  /** Its task was cancelled. */
  | { type: "stop"; act: Act }
  | { type: "redact_mention"; commentId: string }
  | { type: "mention"; commentId: string; message: Message }
  | { type: "child_asked"; askId: string }
  | { type: "forget_secret"; askId: string; owner: string }
  /** This key was revoked. */
  | { type: "close_sockets"; keyId: string }
  /** Carries nothing: any call makes a session close what a restore left open. */
  | { type: "catch_up" };
