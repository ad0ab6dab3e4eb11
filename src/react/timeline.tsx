import type { Timeline as Page, SessionEvent } from "../contract/session.ts";
import { headlineOf } from "../rules/card/headline.ts";
import { relativeTime } from "../rules/card/time.ts";
import { entryOf } from "../rules/card/timeline.ts";
import { useHoldpoint, useNow, useStore } from "./context.ts";
import { useEffect, useState } from "./react.ts";
import { Written } from "./text.tsx";

interface Options {
  /** How many events it reaches back. */
  history?: number;
  /** The reply to `GET /v1/sessions/{id}/events`, for rendering on a server. */
  initial?: Page;
}

const NO_EVENTS: SessionEvent[] = [];

/** The events of an embed link's session, oldest first, kept up to date. A guest has none. */
export function useTimeline({ history = 50, initial }: Options = {}): SessionEvent[] {
  const { store } = useHoldpoint();
  const { cards } = useStore();
  const id = cards?.session?.id;
  const [read, setRead] = useState(initial && { id, items: initial.items, after: initial.after });
  const known = read?.id === id ? read : undefined;

  // The cards' own request says when there is more, so this one never waits. Its next reply is the retry.
  useEffect(() => {
    const lastSeq = cards?.session?.lastSeq ?? 0;
    const { items, after } = known ?? { items: [], after: Math.max(lastSeq - history, 0) };
    if (after >= lastSeq) return;
    const reading = new AbortController();
    store.request<Page>(`sessions/${id}/events?after=${after}`, { signal: reading.signal }).then(
      (page) => setRead({ id, items: [...items, ...page.items], after: page.after }),
      () => {},
    );
    return () => reading.abort();
  }, [store, cards, id, known, history]);
  return known?.items ?? NO_EVENTS;
}

export function Entry({ event }: { event: SessionEvent }) {
  const { words } = useHoldpoint();
  const now = useNow();
  const entry = entryOf(event, words);
  if (!entry) return null;
  const { data } = event;
  const text = entry.ask
    ? headlineOf(entry.ask, words)
    : "preview" in data
      ? data.preview
      : event.type === "message" && event.data.text;
  return (
    <li data-tone={entry.tone}>
      <b>{entry.title}</b>
      {text && <Written text={text} />}
      <small>{relativeTime(Date.parse(event.at), now, false, words)}</small>
    </li>
  );
}

export function Timeline(options: Options) {
  const { words, Entry } = useHoldpoint();
  return (
    <ol className="hp hp-timeline" aria-label={words.timeline}>
      {useTimeline(options).map((event) => (
        <Entry key={event.seq} event={event} />
      ))}
    </ol>
  );
}
