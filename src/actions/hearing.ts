import type { HeardInput, News, NewsItem } from "../contract/news.ts";
import { requireAgent } from "../rules/access.ts";
import { sessionIdOf } from "../rules/ids.ts";
import { tellChildQuestion } from "../rules/session/hearing.ts";
import type { NewsEntry } from "../session/hearing.ts";
import { parkOnSession, sessionOf, sessionOfAsk } from "../session/stub.ts";
import { type Context, callerOf } from "./context.ts";
import { longPoll } from "./waiting.ts";

async function complete(context: Context, sessionId: string, entry: NewsEntry): Promise<NewsItem[]> {
  if (!("childAskId" in entry)) return [entry];
  const { seq, childAskId: id } = entry;
  const ask = await sessionOfAsk(context.env, id).readForParent(id, sessionId, callerOf(context));
  return ask?.kind === "question" && ask.status === "pending" ? [{ seq, ...tellChildQuestion(ask) }] : [];
}

/** What one of the agent's sessions has yet to hear, as soon as there is some or after `wait` seconds. */
export async function readNews(context: Context, session: string, wait = 0): Promise<News> {
  const id = sessionIdOf(requireAgent(context.actor).id, session);
  let after = 0;
  async function read(current: Context): Promise<News> {
    const { entries, through } = await sessionOf(current.env, id).news(callerOf(current));
    after = through;
    const items = await Promise.all(entries.map((entry) => complete(current, id, entry)));
    return { items: items.flat(), through };
  }
  const first = await read(context);
  // A session with no event does not exist yet, so nobody can write to it.
  if (first.items.length > 0 || first.through === 0 || wait === 0) return first;
  let refused = false;
  return longPoll<News>(context, wait, {
    async park() {
      const before = after;
      const parked = await parkOnSession(context.env, id, { after, caller: callerOf(context) });
      // With nothing newer to read, only a finished session turns a wait away.
      refused = parked === null && (await read(context)).through === before;
      return parked;
    },
    read,
    done: ({ items }) => items.length > 0 || refused,
  });
}

export function markHeard(context: Context, { session, through }: HeardInput): Promise<void> {
  const id = sessionIdOf(requireAgent(context.actor).id, session);
  return sessionOf(context.env, id).markHeard(through, callerOf(context));
}
