import { z } from "zod";
import type { AuditEvent } from "../../contract/audit.ts";
import { Named } from "../../contract/values.ts";
import { hasScope, isAdmin } from "../../rules/access.ts";
import { REDACTED } from "../../rules/ask/redact.ts";
import { nameOf } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { describeMentions } from "../../rules/task/comments.ts";
import { otherMentions } from "../../rules/task/mentions.ts";
import { Button } from "../ui/button.tsx";
import { Bubble, FeedItem } from "../ui/feed.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { useMember } from "../web.ts";

const Facts = z.object({ id: z.string(), text: z.string(), mentions: z.array(Named) });

function Redact({ task, id }: { task: string; id: string }) {
  return (
    <Disclosure id={`${id}-redact`} summary="Redact">
      <Form action={`${taskUrl("", task)}/comments/${id}/redact`}>
        <p class="hint">
          This erases the comment's text from every store, for good. Who wrote it, and when, remain.
        </p>
        <Actions>
          <Button tone="danger">Redact for good</Button>
        </Actions>
      </Form>
    </Disclosure>
  );
}

export function Comment({ event }: { event: AuditEvent }) {
  const { actor } = useMember();
  const { id, text, mentions } = Facts.parse(event.data);
  const parts = text.split(/(?<![\p{L}\p{N}_-])(@[\p{L}\p{N}_-]+)/u);
  // The log keeps no name that reached nobody, since redaction erases only the text.
  const missed = otherMentions(
    text,
    mentions.map(({ name }) => name),
  );
  const redacts = actor.type === "member" && isAdmin(actor) && hasScope(actor, "admin") && text !== REDACTED;
  return (
    <FeedItem at={event.at} icon="note" tone="info" title={`${nameOf(event.by)} commented`}>
      <Bubble>{parts.map((part, index) => (index % 2 ? <b class="mention">{part}</b> : part))}</Bubble>
      {mentions.length > 0 && <p class="hint">{describeMentions({ mentions, notReached: [] })}</p>}
      {missed.length > 0 && (
        <p class="hint">
          Not told: <bdi>{missed.join(", ")}</bdi>. A mention reaches only an agent that is running on this
          task, and that its author may instruct.
        </p>
      )}
      {redacts && <Redact task={event.subject} id={id} />}
    </FeedItem>
  );
}
