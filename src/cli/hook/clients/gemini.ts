import type { Report } from "../../../client/index.ts";
import { lastIn, textOfBlocks } from "../transcript.ts";
import type { Client, HookEvent } from "./client.ts";
import { answerAsDenial, resultOfExit } from "./replies.ts";

/** Its events, under Claude Code's names. The others have the same name in both. */
const EVENTS: Record<string, string> = {
  BeforeAgent: "UserPromptSubmit",
  BeforeTool: "PreToolUse",
  AfterTool: "PostToolUse",
  AfterAgent: "Stop",
};

/** It submits a continuation as it does a prompt, and this tells the two apart. */
const FROM_HOOK = "[Holdpoint] ";
/** Only a headless run puts what `SessionStart` said in front of the prompt. */
const HEADLESS_PREFIX = /^<hook_context>.*?<\/hook_context>\s*/s;

function messageIn(line: unknown): string | undefined {
  const { type, content } = line as { type?: string; content?: unknown };
  if (type !== "gemini") return undefined;
  return typeof content === "string" ? content : textOfBlocks(content);
}

function translate(event: HookEvent & { prompt_response?: string }): HookEvent {
  const { hook_event_name: name, prompt = "" } = event;
  if (name === "Notification" && event.notification_type === "ToolPermission")
    return { ...event, notification_type: "permission_prompt" };
  if (name !== "BeforeAgent" && name !== "AfterAgent") return event;
  const source = HEADLESS_PREFIX.test(prompt) ? "sdk" : "user";
  if (name === "BeforeAgent") {
    const typed = prompt.replace(HEADLESS_PREFIX, "");
    return { ...event, prompt: typed, source: prompt.startsWith(FROM_HOOK) ? "hook" : source };
  }
  // `prompt_response` is all that it has said since the user's prompt, questions that were answered included.
  const said = lastIn(event.transcript_path, messageIn);
  const whole = event.stop_hook_active ? undefined : event.prompt_response;
  return { ...event, source, last_assistant_message: said ?? whole };
}

/** A command's exit code is only in the text for the model, after its output, and only if it is not 0. */
function resultOf({ tool_name: name, tool_response: response }: HookEvent): Report | undefined {
  const { error, llmContent } = (response ?? {}) as { error?: { message?: string }; llmContent?: unknown };
  if (error) return { ok: false, summary: error.message };
  if (name !== "run_shell_command") return { ok: true };
  const ending = typeof llmContent === "string" ? llmContent.slice(-200) : "";
  // One that went to the background, or was cancelled, has no such line.
  if (!/^Process Group PGID: /m.test(ending)) return undefined;
  return /^Signal: /m.test(ending)
    ? { ok: false }
    : resultOfExit(Number(/^Exit Code: (\d+)$/m.exec(ending)?.[1] ?? 0));
}

export const gemini: Client = {
  name: "gemini",
  title: "Gemini CLI",
  questionTool: "ask_user",
  // An edit is merged into the arguments, so one that the person took out would still be used.
  takesEdits: false,
  // It cuts a long tool result, of which this is a part.
  outputBytes: 9800,
  continueLimit: () => Number.POSITIVE_INFINITY,
  isInteractive: ({ source }) => source !== "sdk",
  isInternal: () => false,
  takesComment: () => false,
  resultOf,
  messageIn,
  eventName: (name) => EVENTS[name] ?? name,
  translate,
  // It runs a hook with `bash -c`, which gives its own process to a single command.
  processId: () => String(process.ppid),
  answer: answerAsDenial,

  // A hook can deny a call, but its "allow" does not answer the client's own prompt.
  permissionReply: (_event, permission) =>
    permission.allowed ? { decision: "allow" } : { decision: "deny", reason: permission.message },
  // It holds under --yolo too.
  promptReply: { decision: "ask" },
  contextReply: (_event, additionalContext) => ({ hookSpecificOutput: { additionalContext } }),
  continueReply: (text) => ({ decision: "deny", reason: FROM_HOOK + text }),
  stopReply: (_event, stopReason) => ({ continue: false, stopReason }),
};
