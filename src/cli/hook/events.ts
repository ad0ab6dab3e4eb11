import { MARKER_INSTRUCTION } from "../../rules/markers.ts";
import { tellTerminalWaits } from "./cards.ts";
import type { HookReply } from "./clients/client.ts";
import type { Conversation } from "./conversation.ts";
import type { Output } from "./output.ts";
import { onPermission } from "./permission.ts";
import { closePromptOfCall, closePrompts } from "./prompts.ts";
import { removeOldState, stateOfProcess } from "./state.ts";
import { onTurnEnd } from "./turn-end.ts";

export interface HookFlags {
  /** Seconds. */
  timeout: number;
  followUp?: boolean;
  questionsOnly?: boolean;
}

const HOW_TO_ASK =
  "The user may be away from the terminal. If you must end your turn with a question for them, write each " +
  `on a line of its own, in this form, and it reaches their phone:\n${MARKER_INSTRUCTION}`;

/** Enough of a prompt's end for a card, and for finding a credential that reaches into that. */
const KEPT_PROMPT_CHARS = 32_768;
const WAITING_NOTIFICATION = /permission_prompt$|^elicitation_.*dialog$/;

/** A timer or a finished background task submits a prompt too. */
const isFromUser = ({ event }: Conversation): boolean =>
  !event.agent_id && ["user", "sdk"].includes(event.source ?? "user");

function tellBridge({ client, name }: Conversation): void {
  const id = client.processId?.();
  if (id) stateOfProcess(id).set("conversation", name);
}

/** Keeps the conversation's state, and closes the cards that this event shows to be over. Away may be off. */
export async function track(of: Conversation): Promise<void> {
  const { event, state } = of;
  switch (event.hook_event_name) {
    case "SessionStart":
      removeOldState();
      return tellBridge(of);
    case "PreToolUse":
      return tellBridge(of);
    case "UserPromptSubmit": {
      if (event.agent_id) return;
      const typed = "The conversation went on in the terminal.";
      const held = await closePrompts(of, typed, ({ kind }) => kind === "turn_end" || kind === "terminal");
      if (!isFromUser(of)) return;
      // Claude Code reports a prompt as it is typed, under the id of the turn that it must wait for.
      const id = event.prompt_id;
      state.set("turn", { id, queued: id !== undefined && id === state.get("turn")?.id && held === 0 });
      state.set("lastPrompt", (event.prompt ?? "").slice(-KEPT_PROMPT_CHARS));
      return;
    }
    case "PostToolUse":
    case "PostToolUseFailure":
      if (!event.agent_id) {
        state.delete("continued");
        if (state.get("turn")?.queued) state.set("turn", { id: event.prompt_id, queued: false });
      }
      return closePromptOfCall(of);
    case "Stop":
    case "StopFailure":
    case "Interrupt": {
      const comment = `The turn ${event.hook_event_name === "Interrupt" ? "was interrupted" : "ended"}.`;
      // A subagent can outlast the turn, unless the client says that nothing is left running.
      const nothingRuns = event.background_tasks?.length === 0;
      await closePrompts(of, comment, ({ subagent }) => nothingRuns || !subagent);
      return;
    }
    case "SessionEnd":
      await Promise.all([closePrompts(of, "The conversation ended.", () => true), of.end()]);
  }
}

async function withNews(of: Conversation, output: Output): Promise<HookReply> {
  // A subagent would take news that is meant for the conversation.
  const news = of.event.agent_id ? null : await output.news();
  return news === null ? null : of.client.contextReply(of.event.hook_event_name, news);
}

/** What to tell the client, with away on. */
export async function replyTo(of: Conversation, output: Output, flags: HookFlags): Promise<HookReply> {
  const { client, event, state } = of;
  const name = event.hook_event_name;
  switch (name) {
    case "PreToolUse":
    case "PermissionRequest":
      if (client.isInternal(event)) return null;
      if (!flags.questionsOnly || event.tool_name === client.questionTool)
        return onPermission(of, output, name);
      await of.report("working");
      return null;
    case "Stop":
      return onTurnEnd(of, output, flags.followUp === true);
    case "SessionStart":
      // Compaction starts the conversation again in the middle of a turn.
      if (event.source !== "compact") await of.tryReport("turn_over", { begins: true });
      return client.contextReply(name, HOW_TO_ASK);
    case "UserPromptSubmit":
      await of.report("working", { begins: isFromUser(of) });
      return withNews(of, output);
    case "PostToolUse":
    case "PostToolUseFailure":
      await of.report("working");
      return withNews(of, output);
    case "Interrupt":
      await of.report("turn_over");
      return null;
    case "StopFailure":
      await tellTerminalWaits(
        of,
        `${client.title}'s turn ended on an error (${event.error}). See its terminal.`,
      );
      return null;
    case "Notification": {
      // It also fires for a prompt that is on a card already.
      const hasCard = state.prompts().some(([, { kind }]) => kind === "call");
      const isHandled = hasCard || performance.timeOrigin < (state.get("handledUntil") ?? 0);
      if (!isHandled && WAITING_NOTIFICATION.test(event.notification_type ?? ""))
        await tellTerminalWaits(of, `${client.title} is waiting in its terminal: ${event.message}`);
      return null;
    }
    default:
      return null;
  }
}
