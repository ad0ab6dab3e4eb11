import type { Child } from "hono/jsx";
import type { Context } from "../../actions/context.ts";
import { listAlike } from "../../actions/decide-many.ts";
import { readSession } from "../../actions/sessions.ts";
import type { Ask } from "../../contract/ask.ts";
import type { SessionDetail } from "../../contract/session.ts";
import { isAdmin, isEntitled } from "../../rules/access.ts";
import { isQuickToCompare } from "../../rules/ask/alike.ts";
import { actionsFor } from "../../rules/ask/resolution.ts";
import { isDoorOpen } from "../../rules/authority.ts";
import { cardOf } from "../../rules/card/card.ts";
import { sessionLabel } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { Card } from "../card/card.tsx";
import { Cards } from "../card/list.tsx";
import { page } from "../respond.tsx";
import { Avatar } from "../ui/badge.tsx";
import { Button, classes, LinkButton } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";
import { Icon } from "../ui/icon.tsx";
import { Disclosure, Live, PageHeader, Row, Rows, Section } from "../ui/panel.tsx";
import { useViewer, type WebContext } from "../web.ts";
import type { Acted } from "./acts.tsx";

function presenceOf(ask: Ask, { listening, status, agent }: SessionDetail): string {
  if (listening && ask.kind !== "assist") return `${agent.name} is listening, and gets your reply at once.`;
  if (status === "ended") return "This run has ended. Its task will be resumed with your reply.";
  if (ask.kind === "assist") return "This run is ending. Its task will be resumed with your reply.";
  return `${agent.name} is not listening right now. Your reply is kept for it.`;
}

export function Related({
  agent,
  task,
  children,
}: Pick<Ask, "task"> & { agent?: Ask["agent"]; children?: Child }) {
  if (useViewer().base || !(agent || task !== null || children)) return null;
  return (
    <Section title="Related">
      <Rows>
        {children}
        {task !== null && (
          <Row href={taskUrl("", task)} lead={<Lead icon="tasks" />} title={task} detail="Task" />
        )}
        {agent && (
          <Row
            href={`/agents/${agent.id}`}
            lead={<Avatar name={agent.name} />}
            title={agent.name}
            detail="Agent"
          />
        )}
      </Rows>
    </Section>
  );
}

export const Lead = ({ icon }: { icon: "tasks" | "play" }) => (
  <span class="mark large">
    <Icon name={icon} />
  </span>
);

function Redact({ ask }: { ask: Ask }) {
  return (
    <Disclosure summary="Redact">
      <form class="stack" method="post" action={`/asks/${ask.id}/redact`}>
        <p class="hint">
          This erases what was asked and answered from every store, for good. Who decided, and when, remain.
          An open ask is called off first.
        </p>
        <Actions>
          <Button tone="danger">Redact for good</Button>
        </Actions>
      </form>
    </Disclosure>
  );
}

/** The asks that the same reply could settle, if the reader can reply to this one. */
export async function alikeFor(context: Context, ask: Ask): Promise<Ask[]> {
  const decides = actionsFor(ask).some((action) => ask.actions?.includes(action));
  return decides && isQuickToCompare(ask) && context.actor.type === "member"
    ? (await listAlike(context, ask.id)).items
    : [];
}

export async function askPage(
  c: WebContext,
  ask: Ask,
  { status, alike, ...shown }: Omit<Acted, "ask"> = {},
): Promise<Response> {
  const { context, frame } = c.var;
  const base = frame?.base ?? "";
  const entitled = isEntitled(context.actor, ask.agent.id);
  const waiting = entitled && ask.status === "pending" && ask.held === null && ask.kind !== "note";
  const session = waiting ? await readSession(context, ask.session.id) : null;
  const { title } = cardOf(ask, { now: Date.now() });
  const sessionPath = `${base}/sessions/${ask.session.id}`;
  const guest = context.actor.type === "guest";
  const framedBack = guest ? { href: base, label: "All requests" } : { href: sessionPath, label: "Session" };
  return page(
    c,
    { title, section: "inbox", status, source: `${base}/asks/${ask.id}` },
    <>
      <PageHeader title={title} back={frame ? framedBack : { href: "/", label: "Inbox" }} />
      <Live id="presence">
        {session && (
          <p class={classes("presence hint", session.listening && "good")}>{presenceOf(ask, session)}</p>
        )}
        {waiting && !isDoorOpen(context) && <p class="hint">This workspace takes no decisions on the web.</p>}
      </Live>
      <div class="columns">
        <div>
          <Cards>
            <Card ask={ask} alone alike={alike ?? (await alikeFor(context, ask))} {...shown} />
          </Cards>
        </div>
        <div>
          <Related agent={entitled ? ask.agent : undefined} task={ask.task}>
            {entitled && (
              <Row
                href={sessionPath}
                lead={<Lead icon="play" />}
                title={sessionLabel(ask.session)}
                detail="Session"
              />
            )}
          </Related>
          {ask.route && !frame && (
            <Live id="reassign">
              {ask.actions?.includes("reassign") && (
                <div class="actions">
                  <LinkButton href={`/asks/${ask.id}/reassign`}>Reassign</LinkButton>
                </div>
              )}
            </Live>
          )}
          {isAdmin(context.actor) && !frame && !ask.redacted && <Redact ask={ask} />}
        </div>
      </div>
    </>,
  );
}
