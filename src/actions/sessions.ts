import { limits } from "../contract/limits.ts";
import type {
  EndInput,
  EventsQuery,
  MessageEvent,
  MessageInput,
  Session,
  SessionDetail,
  SessionEvent,
  SessionQuery,
  Timeline,
} from "../contract/session.ts";
import type { Page } from "../contract/values.ts";
import { ringInbox } from "../delivery/inbox.ts";
import { recordsOf } from "../records/database.ts";
import { mapPage } from "../records/paging.ts";
import { pageOfSessions } from "../records/sessions.ts";
import {
  requireAgent,
  requireMember,
  requireOpenDoor,
  requireScope,
  requireWholeWorkspace,
} from "../rules/access.ts";
import { refuseCredentials } from "../rules/credentials/check.ts";
import { maskedTail } from "../rules/credentials/mask.ts";
import type { Replayable } from "../rules/idempotency.ts";
import { sessionIdOf } from "../rules/ids.ts";
import { viewSession } from "../rules/session/state.ts";
import { parkOnSession, sessionOf, sessionOfAsk } from "../session/stub.ts";
import type { TimelineEntry } from "../session/timeline.ts";
import { attemptOf } from "./attempts.ts";
import { type Context, callerOf } from "./context.ts";
import { longPoll } from "./waiting.ts";

export function readSession(context: Context, id: string): Promise<SessionDetail> {
  return sessionOf(context.env, id).describe(callerOf(context));
}

export function readSessionByName(context: Context, name: string): Promise<SessionDetail> {
  return readSession(context, sessionIdOf(requireAgent(context.actor).id, name));
}

export async function listSessions(context: Context, query: SessionQuery): Promise<Page<Session>> {
  requireWholeWorkspace(context.actor);
  const page = await pageOfSessions(recordsOf(context.env), context.actor, query);
  return mapPage(page, (session) => viewSession(session, context.origin));
}

async function complete(context: Context, sessionId: string, entry: TimelineEntry): Promise<SessionEvent[]> {
  if (!("askId" in entry)) return [entry];
  const { askId, ...stamp } = entry;
  const data = await sessionOfAsk(context.env, askId).readForParent(askId, sessionId, callerOf(context));
  return data ? [{ ...stamp, data }] : [];
}

/** The events after `query.after`, as soon as there is one or after `query.wait` seconds. */
export function readTimeline(
  context: Context,
  id: string,
  { wait, ...query }: EventsQuery,
): Promise<Timeline> {
  let { after } = query;
  return longPoll<Timeline>(context, wait, {
    park: () => parkOnSession(context.env, id, { after, caller: callerOf(context) }),
    async read(current) {
      const raw = await sessionOf(current.env, id).timeline({ ...query, after }, callerOf(current));
      after = raw.after;
      return {
        ...raw,
        items: (await Promise.all(raw.items.map((entry) => complete(current, id, entry)))).flat(),
      };
    },
    done: ({ items, ended }) => items.length > 0 || ended,
  });
}

export async function messageSession(
  context: Context,
  id: string,
  input: MessageInput,
  key?: string,
): Promise<Replayable<MessageEvent>> {
  requireMember(context.actor, "answer");
  if (input.steer) requireOpenDoor(context.settings, context.via);
  await refuseCredentials({ text: input.text });
  const { value, replayed } = await sessionOf(context.env, id).message(
    input,
    attemptOf(key, input),
    callerOf(context),
  );
  return { value, replayed: replayed && key !== undefined };
}

export function endSession(context: Context, id: string, input: EndInput): Promise<SessionDetail> {
  requireScope(context.actor, "answer");
  return sessionOf(context.env, id).end(input, callerOf(context));
}

export async function showOutput(context: Context, id: string, text: string): Promise<void> {
  requireAgent(context.actor);
  await sessionOf(context.env, id).showOutput(maskedTail(text, limits.outputTailChars), callerOf(context));
  await ringInbox(context.env);
}
