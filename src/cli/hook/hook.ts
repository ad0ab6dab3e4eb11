import { addAbortSignal } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import { messageOf, printJson, progress } from "../terminal.ts";
import { sessionOfConversation } from "../workplace.ts";
import { isAway } from "./away.ts";
import { Conversation } from "./conversation.ts";
import { HOW_TO_ASK, type HookEvent, onGate, onStop } from "./events.ts";
import { Patience } from "./patience.ts";
import { contextReply, failureReply, type HookReply, type Host } from "./replies.ts";

function parseEvent(text: string): HookEvent {
  try {
    const event: HookEvent = JSON.parse(text);
    if (typeof event.hook_event_name === "string" && typeof event.session_id === "string") return event;
  } catch {
    // The parser's own message would quote the input.
  }
  throw new Error("Standard input must be a hook event: JSON with hook_event_name and session_id.");
}

/** Parsing rounds some numbers, and a person must see, and the host run, the one that the model wrote. */
async function requireExactInput(text: string): Promise<void> {
  const { parseJsonText } = await import("../../rules/json.ts");
  parseJsonText(text, { bodyAt: ["tool_input"], field: ["tool", "arguments"] });
}

async function replyTo(of: Conversation, host: Host, event: HookEvent, text: string): Promise<HookReply> {
  const name = event.hook_event_name;
  switch (name) {
    case "PreToolUse":
    case "PermissionRequest":
      await requireExactInput(text);
      return onGate(of, host, name, event);
    case "Stop":
      return onStop(of, event);
    case "SessionStart":
      return contextReply(name, HOW_TO_ASK);
    case "UserPromptSubmit":
    case "PostToolUse":
    case "PostToolUseFailure": {
      // A subagent would take news that is meant for the conversation.
      const news = event.agent_id ? null : await of.news();
      return news === null ? null : contextReply(name, news);
    }
    default:
      return null;
  }
}

/** Hosts treat a crash as leave to go on, so whatever happens, this replies and exits 0. */
export async function answerHook(host: Host, timeoutSeconds: number): Promise<void> {
  const patience = new Patience(timeoutSeconds);
  // Until the event is known, it is taken for the one that must not fail open.
  let name = "PreToolUse";
  try {
    const text = await readAll(addAbortSignal(patience.waiting, process.stdin));
    if (!isAway()) return;
    name = /"hook_event_name"\s*:\s*"(\w+)"/.exec(text)?.[1] ?? name;
    const event = parseEvent(text);
    name = event.hook_event_name;
    const session = sessionOfConversation(host, event.session_id);
    const conversation = new Conversation(session, event.cwd || process.cwd(), patience);
    const reply = await replyTo(conversation, host, event, text);
    if (reply) await printJson(reply);
    await conversation.confirm();
  } catch (error) {
    if (patience.cause === "returned") return;
    progress(`holdpoint: ${messageOf(error)}`);
    const reply = failureReply(host, name, messageOf(error));
    if (reply) await printJson(reply);
  }
}
