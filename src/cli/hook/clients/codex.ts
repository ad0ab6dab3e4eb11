import { lastIn, startOf, textOfBlocks } from "../transcript.ts";
import type { Client } from "./client.ts";
import { answerAsDenial, contextReply, denyReply, resultOfExit } from "./replies.ts";

const IN_SANDBOX = "use_default";

export const codex: Client = {
  name: "codex",
  title: "Codex",
  questionTool: "request_user_input",
  takesEdits: false,
  // Its limit is 2,500 tokens, which it reckons at four bytes each.
  outputBytes: 9800,
  continueLimit: () => Number.POSITIVE_INFINITY,

  // Only the transcript's first line says what started it. `codex exec --ephemeral` keeps no transcript.
  isInteractive: ({ transcript_path: path }) =>
    Boolean(path) && !/"source":"(exec|mcp)"|"originator":"codex_(exec|sdk)/.test(startOf(path)),

  isInternal: () => false,
  takesComment: () => false,

  // Its event is the same for a call that failed. The transcript has the call's end by then.
  resultOf({ transcript_path: path, tool_use_id: id }) {
    const ending = lastIn(path, (line) => {
      const { payload } = line as {
        payload?: { type?: string; item?: { id?: string; status?: string; exit_code?: number } };
      };
      const item = payload?.type === "item_completed" ? payload.item : undefined;
      return id && item?.id === id ? String(item.exit_code ?? item.status) : undefined;
    });
    if (ending === "completed" || ending === "failed") return { ok: ending === "completed" };
    return ending && /^-?\d+$/.test(ending) ? resultOfExit(Number(ending)) : undefined;
  },

  messageIn(line) {
    const { payload } = line as { payload?: { role?: string; content?: unknown } };
    return payload?.role === "assistant" ? textOfBlocks(payload.content) : undefined;
  },

  // Its hooks are not told that a command asks to leave the sandbox. The model's call in the transcript says so.
  argumentsOf({ hook_event_name: at, tool_name: name, tool_input: input, transcript_path: path }) {
    const { command } = (input ?? {}) as { command?: unknown };
    if (typeof command !== "string") return input;
    const find = (wanted: (permissions: string) => boolean) =>
      lastIn(path, (line) => {
        const { payload } = line as { payload?: { type?: string; arguments?: string } };
        const call = payload?.type === "function_call" ? JSON.parse(payload.arguments ?? "") : {};
        const permissions: string = call.sandbox_permissions ?? IN_SANDBOX;
        return call.cmd === command && wanted(permissions) ? permissions : undefined;
      });
    // Two calls can share a command, so one that stays inside must not hide one that leaves.
    const missing = at === "PermissionRequest" && name === "Bash" && startOf(path) ? "unknown" : IN_SANDBOX;
    const permissions = find((given) => given !== IN_SANDBOX) ?? find(() => true) ?? missing;
    return permissions === IN_SANDBOX ? input : { ...(input as object), sandbox_permissions: permissions };
  },

  answer: answerAsDenial,

  permissionReply(hookEventName, permission) {
    if (!permission.allowed) return denyReply(hookEventName, permission.message);
    // It has no bare "allow" at PreToolUse: a call goes on when nothing denies it.
    if (hookEventName === "PreToolUse") return null;
    return { hookSpecificOutput: { hookEventName, decision: { behavior: "allow" } } };
  },

  contextReply,
  continueReply: (reason) => ({ decision: "block", reason }),

  // No hook can end its turn. So each call is denied, and the model is told to end it.
  stopReply(event, reason) {
    const message = `${reason} Call no more tools, and end your turn.`;
    if (event === "PreToolUse" || event === "PermissionRequest") return denyReply(event, message);
    return { continue: false, stopReason: message };
  },
};
