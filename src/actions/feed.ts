import type { Ask } from "../contract/ask.ts";
import type { HeardInput, News } from "../contract/news.ts";
import type { EventsQuery, SessionEvent, Timeline } from "../contract/session.ts";
import { type Caller, requireAgent } from "../rules/access.ts";
import { sessionIdOf } from "../rules/ids.ts";
import { childQuestionNews } from "../rules/session/news.ts";
import type { ChildQuestion, FeedPage, TimelineRange } from "../session/feed.ts";
import { parkOnSession, sessionOf, sessionOfAsk } from "../stubs.ts";
import { type Context, callerOf } from "./context.ts";
import { longPoll } from "./waiting.ts";

interface View<Item> {
  /** Where to start, unless the session keeps the cursor. */
  after?: number;
  read(after: number, caller: Caller): Promise<FeedPage<Item>>;
  childQuestion(entry: ChildQuestion, ask: Ask): Item | null;
}

/** A session's feed, as soon as the view has something in it or after `wait` seconds. */
function readFeed<Item extends object>(context: Context, id: string, wait: number, view: View<Item>) {
  let { after } = view;
  async function complete(entry: Item | ChildQuestion, caller: Caller): Promise<Item[]> {
    if (!("childAskId" in entry)) return [entry];
    const ask = await sessionOfAsk(context.env, entry.childAskId).readForParent(entry.childAskId, id, caller);
    const item = ask && view.childQuestion(entry, ask);
    return item ? [item] : [];
  }
  return longPoll<Omit<FeedPage<Item>, "entries"> & { items: Item[] }>(context, wait, {
    park: async () =>
      after === undefined ? null : parkOnSession(context.env, id, { after, caller: callerOf(context) }),
    async read(current) {
      const caller = callerOf(current);
      const { entries, ...page } = await view.read(after ?? 0, caller);
      after = page.cursor;
      return { ...page, items: (await Promise.all(entries.map((entry) => complete(entry, caller)))).flat() };
    },
    done: ({ items, ended }) => items.length > 0 || ended,
  });
}

export async function readTimeline(
  context: Context,
  id: string,
  query: EventsQuery & TimelineRange,
): Promise<Timeline> {
  const { wait, ...range } = query;
  const { items, cursor, ended } = await readFeed<SessionEvent>(context, id, wait, {
    after: range.after,
    read: (after, caller) => sessionOf(context.env, id).timeline({ ...range, after }, caller),
    childQuestion: ({ seq, at }, data) => ({ seq, at, type: "child.asked", data }),
  });
  return { items, after: cursor, ended };
}

/** What one of the agent's sessions has yet to tell its model. */
export async function readNews(context: Context, session: string, wait = 0): Promise<News> {
  const id = sessionIdOf(requireAgent(context.actor).id, session);
  const { items, cursor } = await readFeed<News["items"][number]>(context, id, wait, {
    read: (_after, caller) => sessionOf(context.env, id).news(caller),
    childQuestion: ({ seq }, ask) =>
      ask.kind === "question" && ask.status === "pending" ? { seq, ...childQuestionNews(ask) } : null,
  });
  return { items, through: cursor };
}

export function confirmNews(context: Context, { session, through }: HeardInput): Promise<void> {
  const id = sessionIdOf(requireAgent(context.actor).id, session);
  return sessionOf(context.env, id).confirmNews(through, callerOf(context));
}
