import { z } from "zod";
import { type Ask, AskStatus, CancelReason } from "../../contract/ask.ts";
import { AskKind } from "../../contract/ask-request.ts";
import type { AuditEvent } from "../../contract/audit.ts";
import { EndReason } from "../../contract/session.ts";
import { Resume } from "../../contract/task.ts";
import { outcomeLine, verdictOf } from "../../rules/card/outcome.ts";
import { fill, WORDS } from "../../rules/card/words.ts";
import { AskLink } from "../sessions/timeline.tsx";
import { Feed, FeedItem } from "../ui/feed.tsx";
import type { IconName } from "../ui/icon.tsx";
import { Comment } from "./comment.tsx";

const AskFacts = z.object({
  kind: AskKind,
  status: AskStatus.default("pending"),
  reason: CancelReason.optional(),
  edited: z.boolean().optional(),
});

const RunFacts = z.object({ resume: Resume });

function endingLine(who: string, { by, data }: AuditEvent): string {
  if (by?.type === "member") return `${who} stopped a run`;
  return `A run ended: ${WORDS[`ended.${EndReason.parse(data.reason)}`].replace("Ended ", "").toLowerCase()}`;
}

/** The other events worth a line. The rest, such as receipts, stay in the audit log. */
const LINES: Record<string, [IconName, (who: string, event: AuditEvent) => string]> = {
  "session.started": ["play", (who) => `${who} started a run`],
  "session.ended": ["dash", endingLine],
  "session.message": ["note", (who) => `${who} sent a run a message`],
  "task.resume": ["play", () => "A resume was offered"],
  "task.run_again": ["play", (who) => `${who} asked for another run`],
  "task.completed": ["check", (who) => `${who} completed the task`],
  "task.cancelled": ["cross", (who) => `${who} cancelled the task`],
  "task.reopened": ["play", (who) => `${who} reopened the task`],
  "task.run_requested": [
    "play",
    (who, { data }) => `${who} asked for a run of ${RunFacts.parse(data).resume.agent.name}`,
  ],
  "task.comment_redacted": ["cross", (who) => `${who} redacted a comment`],
  "ask.revoked": ["cross", (who) => `${who} revoked an approval before it was used`],
  "ask.redacted": ["cross", (who) => `${who} redacted an ask`],
};

/** An event holds none of its ask's content. That comes from the ask, if the reader was given it. */
function AskEvent({ event: { type, at, by, data }, ask }: { event: AuditEvent; ask: Ask | undefined }) {
  const { kind, status, ...facts } = AskFacts.parse(data);
  const link = ask && <AskLink ask={ask} />;
  if (type === "ask.created") {
    return (
      <FeedItem at={at} icon={kind} title={fill(WORDS[`event.${kind}`], { who: by?.name ?? "An agent" })}>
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
    const ask = asks.find(({ id }) => id === event.subject);
    // Approvals that the reader may not see would all read alike. The page counts them instead.
    if (!ask && event.data.kind === "approval") return null;
    if (event.type === "ask.created" || event.type === "ask.settled")
      return <AskEvent event={event} ask={ask} />;
    const [icon, line] = LINES[event.type] ?? [];
    if (!icon || !line) return null;
    return (
      <FeedItem at={event.at} icon={icon} title={line(event.by?.name ?? "Holdpoint", event)}>
        {ask && <AskLink ask={ask} />}
      </FeedItem>
    );
  });
  return entries.some(Boolean) ? <Feed>{entries}</Feed> : <p class="muted">Nothing has happened yet.</p>;
}
