// The replies that Claude Code defined and that Codex reads too.
import type { HookReply, PermissionEvent } from "./client.ts";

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
