import { type SessionView, viewSessionPage } from "../../actions/inbox.ts";
import type { Session, SessionDetail } from "../../contract/session.ts";
import { sessionLabel } from "../../rules/card/headline.ts";
import { withoutTerminalCodes } from "../../rules/card/sections.ts";
import { Lead, Related } from "../asks/page.tsx";
import { OpenCards, offsetOf } from "../card/list.tsx";
import type { Refused } from "../refused.tsx";
import { page } from "../respond.tsx";
import { terminalSection } from "../terminal/section.tsx";
import { Code, Exact } from "../text/prose.tsx";
import { Badge } from "../ui/badge.tsx";
import { LinkButton } from "../ui/button.tsx";
import { Live, PageHeader, Panel, Row, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { WebContext } from "../web.ts";
import { MessageBox } from "./message-box.tsx";
import { ENDINGS, Timeline } from "./timeline.tsx";

export function StatusBadge({ session: { status, endReason } }: { session: Session }) {
  const broke = endReason === "failed" || endReason === "lost";
  if (endReason) return <Badge tone={broke ? "danger" : undefined}>{ENDINGS[endReason]}</Badge>;
  return status === "waiting" ? <Badge tone="warn">Waiting</Badge> : <Badge tone="good">Running</Badge>;
}

function Facts({ session }: { session: SessionDetail }) {
  const { stage, branch } = session;
  return (
    <>
      <StatusBadge session={session} />
      <span>
        <bdi>{session.agent.name}</bdi> · {stage && `${stage} · `}started <Time at={session.createdAt} />
      </span>
      {branch && <Exact text={branch} />}
    </>
  );
}

function History({ events, earlier, session }: SessionView) {
  const output = withoutTerminalCodes(session.output ?? "");
  return (
    <>
      {output && (
        <Section title="Latest output">
          <Code text={output} />
        </Section>
      )}
      <Section title="Timeline">
        <Panel>
          <Timeline events={events} />
          {earlier > 0 && <LinkButton href={`?before=${earlier}`}>Earlier events</LinkButton>}
        </Panel>
      </Section>
    </>
  );
}

export async function sessionPage(c: WebContext, id: string, refused: Refused = {}): Promise<Response> {
  const { context, frame } = c.var;
  const from = offsetOf(c);
  const view = await viewSessionPage(context, id, { from, before: Number(c.req.query("before")) });
  const { session, open } = view;
  const title = sessionLabel(session);
  const path = `${frame?.base ?? ""}/sessions/${session.id}`;
  const source = c.req.method === "GET" ? undefined : path;
  return page(
    c,
    { title, section: "agents", status: refused.status, source },
    <>
      <Live id="heading">
        <PageHeader
          title={title}
          detail={<Facts session={session} />}
          back={frame ? undefined : { href: "/", label: "Inbox" }}
        />
      </Live>
      {await terminalSection(c, session)}
      <div class="columns">
        <div>
          <Section title="Waiting on">
            <OpenCards open={open} from={from}>
              <p class="panel muted">Nothing. This run needs no one right now.</p>
            </OpenCards>
          </Section>
          <MessageBox session={session} open={open.items} refused={refused} />
        </div>
        <div>
          <Live id="history">
            <History {...view} />
          </Live>
          <Related agent={session.agent} task={session.task}>
            {session.parentId && (
              <Row
                href={`/sessions/${session.parentId}`}
                lead={<Lead icon="play" />}
                title="Parent session"
              />
            )}
          </Related>
        </div>
      </div>
    </>,
  );
}
