import { limits } from "../contract/limits.ts";
import type {
  ActivityInput,
  EndInput,
  MessageEvent,
  MessageInput,
  Session,
  SessionDetail,
  SessionQuery,
} from "../contract/session.ts";
import type { Page } from "../contract/values.ts";
import { ringInbox } from "../delivery/inbox.ts";
import { recordsOf } from "../records/database.ts";
import { mapPage } from "../records/paging.ts";
import { pageOfSessions } from "../records/sessions.ts";
import { requireAgent, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { refuseCredentials } from "../rules/credentials/check.ts";
import { maskCredentials, maskedHead, maskedTail } from "../rules/credentials/mask.ts";
import type { Replayable } from "../rules/idempotency.ts";
import { sessionIdOf } from "../rules/ids.ts";
import { maskWorkplace } from "../rules/repair/surroundings.ts";
import { viewSession } from "../rules/session/state.ts";
import { requireRoom } from "../storage/capacity.ts";
import { sessionOf } from "../stubs.ts";
import { attemptOf } from "./attempts.ts";
import { type Context, callerOf } from "./context.ts";

export function readSession(context: Context, id: string): Promise<SessionDetail> {
  return sessionOf(context.env, id).describe(callerOf(context));
}

export function readSessionByName(context: Context, name: string): Promise<SessionDetail> {
  return readSession(context, sessionIdOf(requireAgent(context.actor).id, name));
}

export async function listSessions(context: Context, query: SessionQuery): Promise<Page<Session>> {
  requireWholeWorkspace(context.actor);
  const now = Date.now();
  const page = await pageOfSessions(recordsOf(context.env), context.actor, query, now);
  return mapPage(page, (session) => viewSession(session, context.origin, now));
}

/** Opens the agent's named session if need be, and notes what it is doing. */
export function reportActivity(context: Context, input: ActivityInput): Promise<SessionDetail> {
  const { id, name } = requireAgent(context.actor);
  requireRoom(context.env, "new");
  const identity = {
    id: sessionIdOf(id, input.session),
    name: input.session,
    agent: { id, name },
    solo: false,
  };
  const { detail, workplace } = input;
  const masked = {
    ...input,
    detail: detail && maskCredentials(detail),
    workplace: workplace && maskWorkplace(workplace),
  };
  return sessionOf(context.env, identity.id).reportActivity(identity, masked, callerOf(context));
}

export async function messageSession(
  context: Context,
  id: string,
  input: MessageInput,
  key?: string,
): Promise<Replayable<MessageEvent>> {
  requireMember(context.actor, "answer");
  await refuseCredentials({ text: input.text });
  const { value, replayed } = await sessionOf(context.env, id).message(
    input,
    attemptOf(key, input),
    callerOf(context),
  );
  return { value, replayed: replayed && key !== undefined };
}

export function endSession(context: Context, id: string, input: EndInput): Promise<SessionDetail> {
  // A member's words reach an agent only as a message, which is checked and may be held for review.
  const given = context.actor.type === "agent" && input.reason !== "completed" ? input.failure?.trim() : null;
  const failure = given && maskedHead(given, limits.descriptionChars);
  return sessionOf(context.env, id).end({ ...input, failure }, callerOf(context));
}

export async function showOutput(context: Context, id: string, text: string): Promise<void> {
  requireAgent(context.actor);
  await sessionOf(context.env, id).showOutput(maskedTail(text, limits.outputTailChars), callerOf(context));
  await ringInbox(context.env);
}
