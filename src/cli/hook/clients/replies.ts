// The replies that several clients read.
import type { Report } from "../../../client/index.ts";
import type { Client, HookReply, PermissionEvent } from "./client.ts";

export function contextReply(hookEventName: string, additionalContext: string): HookReply {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}

export function denyReply(hookEventName: PermissionEvent, message: string): HookReply {
  const verdict =
    hookEventName === "PermissionRequest"
      ? { decision: { behavior: "deny", message } }
      : { permissionDecision: "deny", permissionDecisionReason: message };
  return { hookSpecificOutput: { hookEventName, ...verdict } };
}

/** Where a hook cannot give the question tool its result, the model does hear why the call was denied. */
export const answerAsDenial: Client["answer"] = (_input, { status, outcome }) => {
  const lead = status === "answered" ? "The user answered from Holdpoint, so do not ask again.\n\n" : "";
  return { allowed: false, message: `${lead}${outcome?.summary}` };
};

export const resultOfExit = (code: number): Report =>
  code === 0 ? { ok: true } : { ok: false, summary: `Exit code ${code}` };
