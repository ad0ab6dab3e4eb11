import type { SyncHookJSONOutput } from "@anthropic-ai/claude-agent-sdk";
import type { Permission } from "../../client/adapters/shared/claude-tools.ts";

export type Host = "claude" | "codex";

/** Codex reads a subset of Claude Code's replies. Null is no reply, which leaves the host to its own flow. */
export type HookReply = SyncHookJSONOutput | null;

export type Gate = "PreToolUse" | "PermissionRequest";
export type Aside = "SessionStart" | "UserPromptSubmit" | "PostToolUse" | "PostToolUseFailure";

export function permissionReply(host: Host, hookEventName: Gate, permission: Permission): HookReply {
  if (hookEventName === "PermissionRequest") {
    if (!permission.allowed)
      return {
        hookSpecificOutput: { hookEventName, decision: { behavior: "deny", message: permission.message } },
      };
    // Codex refuses a reply that has `updatedInput`.
    const updatedInput = host === "claude" ? permission.input : undefined;
    return { hookSpecificOutput: { hookEventName, decision: { behavior: "allow", updatedInput } } };
  }
  if (!permission.allowed) {
    const permissionDecisionReason = permission.message;
    return { hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason } };
  }
  // Codex has no bare "allow" here: a call goes on when nothing denies it.
  if (host === "codex") return null;
  const additionalContext = permission.message ?? undefined;
  return {
    hookSpecificOutput: {
      hookEventName,
      permissionDecision: "allow",
      updatedInput: permission.input,
      additionalContext,
    },
  };
}

export function contextReply(hookEventName: Aside, additionalContext: string): HookReply {
  return { hookSpecificOutput: { hookEventName, additionalContext } };
}

/** The turn goes on, with this as its next instruction. */
export function goOnReply(reason: string): HookReply {
  return { decision: "block", reason };
}

/** A `PreToolUse` with no reply may run its tool unasked. Every other event is safe with the terminal. */
export function failureReply(host: Host, event: string, cause: string): HookReply {
  if (event !== "PreToolUse") return null;
  const message = `Nobody decided, so this call did not run. ${cause} \`holdpoint away off\` leaves prompts to the terminal.`;
  return permissionReply(host, event, { allowed: false, message });
}
