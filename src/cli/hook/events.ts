import {
  ASK_USER_QUESTION,
  answeredPermission,
  type Permission,
  questionsOf,
  toolPermission,
} from "../../client/adapters/shared/claude-tools.ts";
import type { Json } from "../../client/index.ts";
import { fromEnvironment } from "../../client/options.ts";
import { limits } from "../../contract/limits.ts";
import { findMarkers, MARKER_INSTRUCTION } from "../../rules/markers.ts";
import type { Conversation } from "./conversation.ts";
import { type Gate, goOnReply, type HookReply, type Host, permissionReply } from "./replies.ts";

/** The fields that both hosts send, and that we read. */
export interface HookEvent {
  hook_event_name: string;
  session_id: string;
  cwd?: string;
  agent_id?: string;
  tool_name?: string;
  tool_input?: unknown;
  last_assistant_message?: string | null;
}

export const HOW_TO_ASK =
  "The user may be away from the terminal. If you must end your turn with a question for them, write each " +
  `on a line of its own, in this form, and it reaches their phone:\n${MARKER_INSTRUCTION}`;

const ASK_AGAIN =
  "Your question has not been sent. If you still need to ask it, end your turn with it again.";

async function permission(of: Conversation, host: Host, gate: Gate, event: HookEvent): Promise<Permission> {
  const { tool_name: name, tool_input: input = {} } = event;
  if (typeof name !== "string") throw new Error("The event has no tool_name.");
  if (host === "claude" && name === ASK_USER_QUESTION)
    return answeredPermission(input, await of.ask(questionsOf(input)));
  const signal = of.patience.working;
  const ruled = await of.client.tools.byPolicy({ name, arguments: input }, { signal });
  if (ruled) return toolPermission(ruled, name);
  const ask = await of.ask({
    kind: "approval",
    tool: { name, arguments: input as Json },
    allowEdit: host === "claude",
    // Only Claude Code's PreToolUse reply has room for a comment. Otherwise the next hook brings it.
    metadata: { host, remarksAsNews: host !== "claude" || gate !== "PreToolUse" },
  });
  return toolPermission(await of.client.tools.claim(ask, { signal }));
}

export async function onGate(of: Conversation, host: Host, gate: Gate, event: HookEvent): Promise<HookReply> {
  return permissionReply(host, gate, await permission(of, host, gate, event));
}

export async function onStop(of: Conversation, event: HookEvent): Promise<HookReply> {
  // `holdpoint run` catches markers itself, and may have been told not to wait.
  const said = fromEnvironment("HOLDPOINT_BRIEF") ? "" : (event.last_assistant_message ?? "");
  const markers = findMarkers(said).slice(0, limits.questions);
  // News comes first: it may answer what the turn ended on.
  const news = await of.news().catch(() => null);
  if (news) return goOnReply(markers.length > 0 ? `${news}\n\n${ASK_AGAIN}` : news);
  if (markers.length === 0) return null;
  const { maskCredentials, maskedTail } = await import("../../rules/credentials/mask.ts");
  const { status, outcome } = await of.ask({
    questions: markers.map((question) => ({ question: maskCredentials(question), type: "text" })),
    context: maskedTail(said, limits.outputTailChars),
  });
  const decided = status === "answered" || outcome?.reason === "steered";
  return decided && outcome ? goOnReply(outcome.summary) : null;
}
