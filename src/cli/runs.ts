import { type Ask, everyItem, type Holdpoint, type Session } from "../client/index.ts";
import { limits } from "../contract/limits.ts";
import type { SessionQuery } from "../contract/session.ts";
import { sessionLabel } from "../rules/card/headline.ts";
import { relativeTime } from "../rules/card/time.ts";
import { byNeed, isForOneAsk, placeOf, stateOf } from "../rules/session/board.ts";
import { headline } from "./cards.ts";
import { oneLine } from "./terminal.ts";

const UNENDED = ["needs_you", "turn_over", "silent", "working"] as const;
const ENDED_SHOWN = 10;
const ASKS_SHOWN = 3;

/** Every run that has not ended, those that need someone first, and then the newest few that have. */
export async function findRuns(
  client: Holdpoint,
  filters: Pick<SessionQuery, "task" | "agentId">,
): Promise<Session[]> {
  const query = { ...filters, limit: limits.pageSize };
  const found = new Map<string, Session>();
  for (const activity of UNENDED) {
    for await (const session of everyItem((cursor) => client.sessions.list({ ...query, activity, cursor })))
      if (!isForOneAsk(session)) found.set(session.id, session);
  }
  const { items } = await client.sessions.list({ ...query, activity: "ended" });
  const ended = items.filter((session) => !isForOneAsk(session)).sort(byNeed);
  for (const session of ended.slice(0, ENDED_SHOWN)) found.set(session.id, session);
  return [...found.values()].sort(byNeed);
}

/** What an agent wrote stands behind a bar, so that it cannot pass for another run. */
export function runEntry(session: Session, pending: Ask[]): string {
  const { id, agent, task, lastHeardAt } = session;
  const heard = `last heard ${relativeTime(Date.parse(lastHeardAt), Date.now())}`;
  const facts = [stateOf(session), agent.name, task !== null && `task ${task}`, heard].filter(Boolean);
  const open = pending.filter((ask) => ask.session.id === id);
  const reason = session.failure ?? session.activityDetail;
  return [
    `${id}  ${oneLine(facts.join(" · "))}`,
    `  │ ${oneLine([sessionLabel(session), ...placeOf(session)].join(" · "), 200)}`,
    ...(reason ? [`  │ ${oneLine(reason, 200)}`] : []),
    ...open.slice(0, ASKS_SHOWN).map((ask) => `  ${ask.id} │ ${headline(ask)}`),
    ...(open.length > ASKS_SHOWN ? [`  and ${open.length - ASKS_SHOWN} more`] : []),
  ].join("\n");
}
