import { z } from "zod";
import { type Ask, AskStatus, CancelReason } from "../../contract/ask.ts";
import { AskKind } from "../../contract/ask-request.ts";
import type { AuditEvent } from "../../contract/audit.ts";
import { Named } from "../../contract/values.ts";
import { nameOf } from "../../rules/card/headline.ts";
import { outcomeLine, verdictOf } from "../../rules/card/outcome.ts";
import { AskLink, RAISED } from "../sessions/timeline.tsx";
import { Bubble, Feed, FeedItem } from "../ui/feed.tsx";
import type { IconName } from "../ui/icon.tsx";

const AskFacts = z.object({
  kind: AskKind,
  status: AskStatus.default("pending"),
  reason: CancelReason.optional(),
  edited: z.boolean().optional(),
});

const CommentFacts = z.object({ text: z.string(), mentions: z.array(Named) });

/** The other events worth a line. The rest, such as receipts, stay in the audit log. */
const LINES: Record<string, [IconName, (who: string) => string]> = {
  "session.started": ["play", (who) => `${who} started a run`],
  "session.ended": ["dash", () => "A run ended"],
  "session.message": ["note", (who) => `${who} sent a run a message`],
  "task.resume": ["play", () => "A resume was offered"],
  "task.run_again": ["play", (who) => `${who} asked for another run`],
  "task.completed": ["check", (who) => `${who} completed the task`],
  "task.cancelled": ["cross", (who) => `${who} cancelled the task`],
  "task.reopened": ["play", (who) => `${who} reopened the task`],
  "ask.redacted": ["cross", (who) => `${who} redacted an ask`],
};

function Comment({ event }: { event: AuditEvent }) {
  const { text, mentions } = CommentFacts.parse(event.data);
  const parts = text.split(/(?<![\p{L}\p{N}_-])(@[\p{L}\p{N}_-]+)/u);
  return (
    <FeedItem at={event.at} icon="note" tone="info" title={`${nameOf(event.by)} commented`}>
      <Bubble>{parts.map((part, index) => (index % 2 ? <b class="mention">{part}</b> : part))}</Bubble>
      {mentions.length > 0 && <p class="hint">Sent to {mentions.map(({ name }) => name).join(", ")}</p>}
    </FeedItem>
  );
}

/** An event holds none of its ask's content. That comes from the ask, if the reader was given it. */
function AskEvent({ event: { type, at, by, data }, ask }: { event: AuditEvent; ask: Ask | undefined }) {
  const { kind, status, ...facts } = AskFacts.parse(data);
  const link = ask && <AskLink ask={ask} />;
  if (type === "ask.created") {
    return (
      <FeedItem at={at} icon={kind} title={`${by?.name ?? "An agent"} ${RAISED[kind]}`}>
        {link}
      </FeedItem>
    );
  }
  const { icon, tone, sentence } = verdictOf({ kind, status, outcome: { by, ...facts } });
  return (
    <FeedItem
      at={at}
      icon={icon}
      tone={tone}
      title={ask?.outcome ? outcomeLine(ask) : `${sentence} (${kind})`}
    >
      {link}
    </FeedItem>
  );
}

export function Activity({ events, asks }: { events: AuditEvent[]; asks: Ask[] }) {
  const entries = events.map((event) => {
    if (event.type === "task.comment") return <Comment event={event} />;
    if (event.type === "ask.created" || event.type === "ask.settled")
      return <AskEvent event={event} ask={asks.find(({ id }) => id === event.subject)} />;
    const [icon, line] = LINES[event.type] ?? [];
    return icon && line && <FeedItem at={event.at} icon={icon} title={line(event.by?.name ?? "Holdpoint")} />;
  });
  return entries.some(Boolean) ? <Feed>{entries}</Feed> : <p class="muted">Nothing has happened yet.</p>;
}
