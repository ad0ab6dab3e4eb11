import { courierOf } from "../delivery/courier/stub.ts";
import type { Env } from "../env.ts";
import { parseAddress, RECORDS } from "../outbox/destinations.ts";
import type { Letter } from "../outbox/outbox.ts";
import { publish } from "../outbox/publish.ts";
import { findAgent } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import { nobody } from "../rules/access.ts";
import { withoutContent } from "../rules/ask/redact.ts";
import { type AskRecord, recordOf } from "../rules/ask/state.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import { type SessionRecord, type SessionState, sessionRecordOf } from "../rules/session/state.ts";
import { taskOf } from "../task/stub.ts";
import { workspaceOf } from "../workspace/stub.ts";
import {
  type Abandonment,
  commandTo,
  NOTES,
  PARENT,
  type Report,
  type SessionMail,
  TASK,
} from "./letters.ts";
import { auditEventOf, noticeOf } from "./publishing.ts";
import type { SessionStore } from "./store.ts";
import { sessionOf } from "./stub.ts";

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
): Promise<Letter<SessionMail>[]> {
  const agentId = session.agent.id;
  const news = events.flatMap((event) => {
    const notice = noticeOf(event, session, findAsk);
    return notice
      ? { seq: event.seq, type: notice.type, agentIds: [agentId], weight: JSON.stringify(notice).length }
      : [];
  });
  const audit = events.flatMap((event) => auditEventOf(event, session, findAsk) ?? []);
  const changes = { asks, events: audit, agentId, ...(sessionChanged && { session }) };
  const { letters, agentRevoked } = await publish(env, changes, news);
  // A key works for a moment after its agent is revoked, and the revocation cannot see what it made then.
  const stillOpen = session.ending === null || asks.some((ask) => ask.settlement === null);
  return agentRevoked && stillOpen
    ? [...letters, commandTo(session.id, { type: "revoke", act: nobody })]
    : letters;
}

async function toTask(env: Env, { session, asks, events }: Reported): Promise<void> {
  if (session.task === null) return;
  await taskOf(env, session.task).report(session.task, {
    session,
    asks: asks
      .filter((ask) => ask.task !== null)
      .map((ask) => (ask.content.kind === "approval" ? withoutContent(ask) : ask)),
    messages: events.flatMap((event) =>
      event.type === "message" && !event.message.mentionedOn
        ? { key: `${session.id}:${event.seq}`, message: event.message }
        : [],
    ),
  });
}

async function toParent(env: Env, { session: { parent }, asks }: Reported): Promise<void> {
  if (!parent || !(await findAgent(recordsOf(env), parent.agentId))?.mayAnswerChildren) return;
  await sessionOf(env, parent.id).receive(asks.map(({ id }) => ({ type: "child_asked", askId: id })));
}

/** Delivers one batch of a session's outbox. */
export async function handOff(
  env: Env,
  store: SessionStore,
  destination: string,
  mail: SessionMail[],
): Promise<Letter<SessionMail>[] | undefined> {
  const { kind, id } = parseAddress(destination);
  if (kind === "session") {
    await sessionOf(env, id).receive(mail as SessionCommand[]);
    return;
  }
  if (kind === "gate") {
    for (const { task, sessionId, ticket } of mail as Abandonment[])
      await taskOf(env, task).abandon(sessionId, ticket);
    return;
  }
  if (!store.session) return;
  const reported = load(store, store.session, mail as Report[]);
  const { session, asks, events, findAsk } = reported;
  if (kind === RECORDS) return toRecords(env, reported);
  if (kind === TASK) await toTask(env, reported);
  else if (kind === PARENT) await toParent(env, reported);
  else if (kind === NOTES) {
    // Sent again, a replaced note could tie with its successor and replace that in turn.
    for (const note of asks.filter(({ settlement }) => settlement?.reason !== "replaced"))
      await workspaceOf(env).noteLeft(session.agent.id, note.id, note.createdAt);
  } else
    await courierOf(env, id).enqueue(
      id,
      events.flatMap((event) => noticeOf(event, session, findAsk) ?? []),
    );
}
