import { type Permission, questionsOf, toolPermission } from "../../client/adapters/shared/claude-tools.ts";
import type { Ask, Json } from "../../client/index.ts";
import { ask } from "./cards.ts";
import type { HookReply, PermissionEvent } from "./clients/client.ts";
import type { Conversation } from "./conversation.ts";
import type { Output } from "./output.ts";
import { callOf, newPromptKey } from "./prompts.ts";

/** Time enough to raise a card. */
const ASKING_MS = 30_000;

interface Decided {
  permission: Permission;
  /** Absent if the policy decided. */
  settled?: Ask;
}

async function decide(of: Conversation, at: PermissionEvent): Promise<Decided> {
  const { client, event, holdpoint } = of;
  const { tool_name: name, tool_input: input = {}, agent_id: subagent } = event;
  if (typeof name !== "string") throw new Error("The event has no tool_name.");
  const prompt = () => ({ kind: "call", call: callOf(event), subagent }) as const;
  if (name === client.questionTool) {
    const settled = await ask(of, questionsOf(input), prompt());
    return { settled, permission: client.answer(input, settled) };
  }
  const tool = { name, arguments: (client.argumentsOf?.(event) ?? input) as Json };
  const signal = of.deadline.requests;
  const ruled = await holdpoint.tools.byPolicy(tool, { signal, session: of.session });
  if (ruled) return { permission: toolPermission(ruled, name) };
  // Where the reply has no room for a comment, the next hook brings it.
  const metadata = { host: client.name, remarksAsNews: !client.takesComment(at) };
  const settled = await ask(of, { kind: "approval", tool, allowEdit: client.takesEdits, metadata }, prompt());
  const verdict = await holdpoint.tools.claim(settled, { signal });
  if (verdict.allowed) {
    const call = callOf(event, verdict.edited ? verdict.arguments : undefined);
    of.state.set(newPromptKey(), {
      kind: "allowed",
      call,
      subagent,
      askId: settled.id,
      claim: verdict.claim,
    });
  }
  return { settled, permission: toolPermission(verdict, name) };
}

/** Answers a question of the model's, or a request to run a tool. */
export async function onPermission(
  of: Conversation,
  output: Output,
  at: PermissionEvent,
): Promise<HookReply> {
  of.state.set("handledUntil", Date.now() + ASKING_MS);
  await of.tryReport("working");
  const { permission, settled } = await decide(of, at).finally(() => of.state.delete("handledUntil"));
  // The client may prompt again for an edit.
  if (!settled?.outcome?.edited) of.state.set("handledUntil", Date.now() + (of.client.notifiesAfterMs ?? 0));
  if (at === "PermissionRequest" && settled?.outcome?.reason === "withdrawn") return null;
  // A stop cancels the card, or revokes its approval.
  if (settled && !permission.allowed && settled.status !== "rejected") await of.tryReport("working");
  if (settled) output.carries(settled);
  if (!permission.allowed)
    return of.client.permissionReply(at, { ...permission, message: output.fit(permission.message) });
  const message = of.client.takesComment(at) && permission.message ? output.fit(permission.message) : null;
  return of.client.permissionReply(at, { ...permission, message });
}
