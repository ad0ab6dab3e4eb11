import type { SyncHookJSONOutput } from "@anthropic-ai/claude-agent-sdk";
import {
  ASK_USER_QUESTION,
  answeredPermission,
  resultOfCall,
} from "../../../client/adapters/shared/claude-tools.ts";
import { textOfBlocks } from "../transcript.ts";
import type { Client } from "./client.ts";
import { contextReply, denyReply } from "./replies.ts";

const DEFAULT_CONTINUE_LIMIT = 8;

export const claude: Client = {
  name: "claude",
  title: "Claude Code",
  questionTool: ASK_USER_QUESTION,
  takesEdits: true,
  // It notifies six seconds into a prompt.
  notifiesAfterMs: 5000,
  // Its limit is 10,000 characters. Past that the model gets a preview and the path of a file.
  outputBytes: 9800,

  continueLimit() {
    const limit = Number.parseInt(process.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP ?? "", 10);
    return limit > 0 ? limit : DEFAULT_CONTINUE_LIMIT;
  },

  isInteractive() {
    const { CLAUDE_CODE_SESSION_ATTENDED: attended, CLAUDE_CODE_ENTRYPOINT: entry = "" } = process.env;
    return attended ? attended !== "0" : !entry.startsWith("sdk");
  },

  // The fork that suggests the user's next prompt has an id, as a subagent does, but no type.
  isInternal: (event) =>
    event.tool_name === ASK_USER_QUESTION && Boolean(event.agent_id) && !event.agent_type,

  processId: () => process.env.CLAUDE_PID,

  takesComment: (event) => event === "PreToolUse",

  messageIn(line) {
    const { type, message } = line as { type?: string; message?: { content?: unknown } };
    return type === "assistant" ? textOfBlocks(message?.content) : undefined;
  },

  resultOf: resultOfCall,
  answer: answeredPermission,

  permissionReply(hookEventName, permission) {
    if (!permission.allowed) return denyReply(hookEventName, permission.message);
    const { input: updatedInput, message } = permission;
    const hookSpecificOutput: SyncHookJSONOutput["hookSpecificOutput"] =
      hookEventName === "PermissionRequest"
        ? { hookEventName, decision: { behavior: "allow", updatedInput } }
        : {
            hookEventName,
            permissionDecision: "allow",
            updatedInput,
            additionalContext: message ?? undefined,
          };
    return { hookSpecificOutput };
  },

  contextReply,

  // With `decision: "block"` the model would be told that the text is not from the user.
  continueReply: (text) => contextReply("Stop", text),

  stopReply(hookEventName, reason) {
    if (hookEventName === "PermissionRequest") {
      const decision = { behavior: "deny", message: reason, interrupt: true };
      return { continue: false, stopReason: reason, hookSpecificOutput: { hookEventName, decision } };
    }
    const denial = hookEventName === "PreToolUse" ? denyReply(hookEventName, reason) : null;
    return { continue: false, stopReason: reason, ...denial };
  },
};
