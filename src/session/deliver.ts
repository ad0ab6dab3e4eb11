import { courierOf } from "../delivery/courier/stub.ts";
import type { Env } from "../env.ts";
import { type Batch, commandTo, type Report } from "../outbox/messages.ts";
import { publish } from "../outbox/publish.ts";
import { findAgent } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import { nobody } from "../rules/access.ts";
import { withoutContent } from "../rules/ask/redact.ts";
import { type AskRecord, recordOf } from "../rules/ask/state.ts";
import { printJson } from "../rules/large-calls.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import { type SessionRecord, type SessionState, sessionRecordOf } from "../rules/session/state.ts";
import { sessionOf, taskOf, workspaceOf } from "../stubs.ts";
import type { SessionDestination, SessionMessage } from "./change.ts";
import { auditEventOf, noticeOf } from "./publishing.ts";
import type { SessionStore } from "./store.ts";

/** The rows that a batch of reports names, as they are now. */
interface Reported {
  session: SessionRecord;
  sessionChanged: boolean;
  asks: AskRecord[];
  events: StoredSessionEvent[];
  findAsk(id: string): AskRecord | undefined;
}

function load(store: SessionStore, state: SessionState, reports: Report[]): Reported {
  const loaded = new Map<string, AskRecord | undefined>();
  const findAsk = (id: string) => {
    if (loaded.has(id)) return loaded.get(id);
    const ask = store.ask(id);
    return loaded.set(id, ask && recordOf(ask)).get(id);
  };
  return {
    session: sessionRecordOf(state),
    sessionChanged: reports.some((report) => report.session),
    asks: [...new Set(reports.flatMap(({ askId }) => askId ?? []))].flatMap((id) => findAsk(id) ?? []),
    events: store.events(reports.flatMap(({ events }) => events)),
    findAsk,
  };
}

async function toRecords(
  env: Env,
  { session, sessionChanged, asks, events, findAsk }: Reported,
): Promise<SessionMessage[]> {
  const agentId = session.agent.id;
  const announcements = events.flatMap((event) => {
    const notice = noticeOf(event, session, findAsk);
    return notice ? { notice, seq: event.seq, weight: printJson(notice).length } : [];
  });
  const audit = events.flatMap((event) => auditEventOf(event, session, findAsk) ?? []);
  const changes = { asks, events: audit, agentId, ...(sessionChanged && { session }) };
  const { messages, agentRevoked } = await publish(env, changes, announcements);
  // A key works for a moment after its agent is revoked, and the revocation cannot see what it made then.
  const stillOpen = session.ending === null || asks.some((ask) => ask.settlement === null);
  return agentRevoked && stillOpen
    ? [...messages, commandTo(session.id, { type: "revoke", act: nobody })]
    : messages;
}

/** A task holds nothing of a call but, if it blocks the task, its tool's name for the brief. */
function copyForTask(ask: AskRecord): AskRecord {
  const { content } = ask;
  if (content.kind !== "approval") return ask;
  return withoutContent(ask, content.blocksTask ? content.tool.name : undefined);
}

async function toTask(env: Env, { session, asks, events }: Reported): Promise<void> {
  if (session.task === null) return;
  await taskOf(env, session.task).report(session.task, {
    session,
    asks: asks.filter((ask) => ask.task !== null).map(copyForTask),
    startedOrEnded: events.some(({ type }) => type.startsWith("session.")),
    redacted: asks.flatMap(({ id, redacted }) => (redacted ? id : [])),
    messages: events.flatMap((event) =>
      event.type === "message" && !event.message.mentionedOn
        ? { key: `${session.id}:${event.seq}`, message: event.message, byAdmin: event.byAdmin, at: event.at }
        : [],
    ),
  });
}

async function toParent(env: Env, { session: { parent }, asks }: Reported): Promise<void> {
  if (!parent || !(await findAgent(recordsOf(env), parent.agentId))?.mayAnswerChildren) return;
  await sessionOf(env, parent.id).receive(asks.map(({ id }) => ({ type: "child_asked", askId: id })));
}

async function toNotes(env: Env, { session, asks }: Reported): Promise<void> {
  // Sent again, a replaced note could tie with its successor and replace that in turn.
  for (const note of asks.filter(({ settlement }) => settlement?.reason !== "replaced"))
    await workspaceOf(env).noteLeft(session.agent.id, note.id, note.createdAt);
}

async function toCourier(env: Env, id: string, { session, events, findAsk }: Reported): Promise<void> {
  await courierOf(env, id).enqueue(
    id,
    events.flatMap((event) => noticeOf(event, session, findAsk) ?? []),
  );
}

/** Delivers one batch of a session's outbox. */
export async function deliver(
  env: Env,
  store: SessionStore,
  batch: Batch<SessionDestination>,
): Promise<SessionMessage[]> {
  if (batch.to === "session") {
    await sessionOf(env, batch.id).receive(batch.bodies);
  } else if (batch.to === "gate") {
    for (const { task, sessionId, ticket } of batch.bodies)
      await taskOf(env, task).abandon(sessionId, ticket);
  } else if (store.session) {
    const reported = load(store, store.session, batch.bodies);
    if (batch.to === "records") return toRecords(env, reported);
    if (batch.to === "courier") await toCourier(env, batch.id, reported);
    else await { task: toTask, parent: toParent, notes: toNotes }[batch.to](env, reported);
  }
  return [];
}
