import { addAbortSignal } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import { limits } from "../../contract/limits.ts";
import { survey } from "../../rules/json-survey.ts";
import { messageOf, printJson, progress } from "../terminal.ts";
import { isAway } from "./away.ts";
import type { Client, HookEvent, HookReply } from "./clients/client.ts";
import { type ClientName, clients } from "./clients/index.ts";
import { Conversation, Stopped } from "./conversation.ts";
import { Deadline } from "./deadline.ts";
import { type HookFlags, replyTo, track } from "./events.ts";
import { Output } from "./output.ts";

/** The events after which a turn would go on. */
const MID_TURN = ["PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"];

function parseEvent(text: string): HookEvent {
  try {
    const event: HookEvent = JSON.parse(text);
    if (typeof event.hook_event_name === "string" && typeof event.session_id === "string") return event;
  } catch {
    // The parser's own message would quote the input.
  }
  throw new Error("Standard input must be a hook event: JSON with hook_event_name and session_id.");
}

/** Parsing rounds some numbers, and a person must see, and the client run, the one that the model wrote. */
async function requireExactInput(text: string): Promise<void> {
  const { tooDeep, hasLongNumber } = survey(text, limits.jsonDepth);
  // The full check is slow to load.
  if (!tooDeep && !hasLongNumber) return;
  const { parseJsonText } = await import("../../rules/json.ts");
  parseJsonText(text, { bodyAt: ["tool_input"], field: ["tool", "arguments"] });
}

/** A `PreToolUse` with no reply may run its tool unasked. Every other event is safe with the terminal. */
function failureReply(client: Client, event: string, error: unknown, flags: HookFlags): HookReply {
  if (error instanceof Stopped)
    return MID_TURN.includes(event) ? client.stopReply(event, error.message) : null;
  if (event !== "PreToolUse" || flags.questionsOnly) return null;
  const message = `Nobody decided, so this call did not run. ${messageOf(error)} \`holdpoint away off\` leaves prompts to the terminal.`;
  return client.permissionReply(event, { allowed: false, message });
}

/** Clients treat a crash as leave to go on, so whatever happens, this replies and exits 0. */
export async function answerHook(clientName: ClientName, flags: HookFlags): Promise<void> {
  const client = clients[clientName];
  const deadline = new Deadline(flags.timeout);
  const common = (event: string) => client.eventName?.(event) ?? event;
  // Until the event is known, it is taken for the one that must not fail open.
  let name = "PreToolUse";
  try {
    const text = await readAll(addAbortSignal(deadline.waiting, process.stdin));
    name = common(/"hook_event_name"\s*:\s*"(\w+)"/.exec(text)?.[1] ?? name);
    const given = parseEvent(text);
    name = common(given.hook_event_name);
    const event = { ...(client.translate?.(given) ?? given), hook_event_name: name };
    const conversation = new Conversation(client, event, deadline);
    await track(conversation);
    if (!isAway()) {
      // A run that is on the board must stay true there, and a new prompt must end an old stop.
      if (!conversation.state.get("sessionId")) return;
      if (name === "Stop" || name === "Interrupt") await conversation.report("turn_over");
      if (name === "UserPromptSubmit") await conversation.report("working", { begins: true });
      return;
    }
    if (name === "PermissionRequest" || (name === "PreToolUse" && !flags.questionsOnly))
      await requireExactInput(text);
    const output = new Output(conversation);
    const reply = await replyTo(conversation, output, flags);
    if (reply) await printJson(reply);
    // The client has its reply, and must not be sent a second.
    name = "";
    await output.confirm();
  } catch (error) {
    if (deadline.cause === "away_off" || !isAway()) {
      if (name === "PreToolUse" && client.promptReply) await printJson(client.promptReply);
      return;
    }
    progress(`holdpoint: ${messageOf(error)}`);
    const reply = failureReply(client, name, error, flags);
    if (reply) await printJson(reply);
  }
}
