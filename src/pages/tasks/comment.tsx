import { raw } from "hono/html";
import { z } from "zod";
import type { AuditEvent } from "../../contract/audit.ts";
import { Named } from "../../contract/values.ts";
import { hasScope, isAdmin } from "../../rules/access.ts";
import { REDACTED } from "../../rules/ask/redact.ts";
import { clip, nameOf } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { describeMentions } from "../../rules/task/comments.ts";
import { otherMentions } from "../../rules/task/mentions.ts";
import { escapeText } from "../text/code.ts";
import { SayingIfCut } from "../text/cuts.tsx";
import { Plain } from "../text/prose.tsx";
import { Button } from "../ui/button.tsx";
import { Bubble, FeedItem } from "../ui/feed.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { useBudget, useMember } from "../web.ts";

const Facts = z.object({ id: z.string(), text: z.string(), mentions: z.array(Named) });

const withMentions = (text: string) =>
  escapeText(text).replace(/(?<![\p{L}\p{N}_-])@[\p{L}\p{N}_-]+/gu, '<b class="mention">$&</b>');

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
  const html = useBudget().layOut(text.length, () => withMentions(text));
  // A cursor gives the events before it, and any longer id sorts after this one.
  const firstOnItsPage = `${taskUrl("", event.subject)}?activity=${event.id}-`;
  // The log keeps no name that reached nobody, since redaction erases only the text.
  const missed = otherMentions(
    text,
    mentions.map(({ name }) => name),
  );
  const redacts = actor.type === "member" && isAdmin(actor) && hasScope(actor, "admin") && text !== REDACTED;
  return (
    <FeedItem at={event.at} icon="note" tone="info" title={`${nameOf(event.by)} commented`}>
      <SayingIfCut whole={firstOnItsPage}>
        <Bubble>{html === null ? <Plain text={text} /> : raw(html)}</Bubble>
      </SayingIfCut>
      {mentions.length > 0 && <p class="hint">{describeMentions({ mentions, notReached: [] })}</p>}
      {missed.length > 0 && (
        <p class="hint">
          Not told: <bdi>{clip(missed.join(", "), 300)}</bdi>. A mention reaches only an agent that is running
          on this task, and that its author may instruct.
        </p>
      )}
      {redacts && <Redact task={event.subject} id={id} />}
    </FeedItem>
  );
}
