import { type SessionView, viewSessionPage } from "../../actions/inbox.ts";
import { isStoppable } from "../../actions/runs.ts";
import type { SessionDetail } from "../../contract/session.ts";
import { cardOf } from "../../rules/card/card.ts";
import { sessionLabel } from "../../rules/card/headline.ts";
import { withoutTerminalCodes } from "../../rules/card/sections.ts";
import { type Need, needOf } from "../../rules/session/board.ts";
import { Lead, Related } from "../asks/page.tsx";
import { OpenCards, offsetOf } from "../card/list.tsx";
import { Settled } from "../card/outcome.tsx";
import type { Refused } from "../refused.tsx";
import { page } from "../respond.tsx";
import { LastHeard, StatusBadge, Whereabouts } from "../runs/state.tsx";
import { Stop } from "../runs/stop.tsx";
import { terminalSection } from "../terminal/section.tsx";
import { SayingIfCut } from "../text/cuts.tsx";
import { Code } from "../text/prose.tsx";
import { LinkButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Live, PageHeader, Panel, Row, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { WebContext } from "../web.ts";
import { MessageBox } from "./message-box.tsx";
import { Timeline } from "./timeline.tsx";

/** What a run with no open card waits on. */
const NOTHING_OPEN: Record<Need, string> = {
  working: "Nothing. This run needs no one right now.",
  needs_you: "Something that you cannot answer here: a prompt in its own window, or an admin's review.",
  needs_guest: "A guest's answer.",
  turn_over: "Its turn is over, and it waits for a prompt in its own window.",
  silent: "Nothing. It has gone quiet, and may have been closed.",
  ended: "Nothing. This run has ended.",
};

function Facts({ session }: { session: SessionDetail }) {
  return (
    <>
      <StatusBadge session={session} />
      <span>
        <LastHeard session={session} /> · started <Time at={session.createdAt} />
      </span>
      <Whereabouts session={session} />
    </>
  );
}

/** The answers that an earlier run asked for, and that this one was started with. */
function TakenUp({ session, takenUp }: SessionView) {
  const left = (session.resume?.asks.length ?? 0) - takenUp.length;
  return (
    <Section title="Resumed with">
      {takenUp.map((ask) => (
        <Panel>
          <SayingIfCut whole={`/asks/${ask.id}/text`}>
            <Settled ask={ask} card={cardOf(ask, { now: Date.now() })} />
          </SayingIfCut>
        </Panel>
      ))}
      {left > 0 && <p class="hint">And {left} more, on its task's page.</p>}
    </Section>
  );
}

function Output({ text }: { text: string }) {
  return (
    <Section title="Latest output">
      <section class="output" aria-label="The end of the output" tabindex={0}>
        <Code text={text} />
      </section>
    </Section>
  );
}

export async function sessionPage(c: WebContext, id: string, refused: Refused = {}): Promise<Response> {
  const { context, frame } = c.var;
  const from = offsetOf(c);
  const view = await viewSessionPage(context, id, { from, before: Number(c.req.query("before")) });
  const { session, open, events, earlier } = view;
  const stoppable = !frame && (await isStoppable(context, session));
  const output = withoutTerminalCodes(session.output ?? "").trimEnd();
  const title = sessionLabel(session);
  const path = `${frame?.base ?? ""}/sessions/${session.id}`;
  const source = c.req.method === "GET" ? undefined : path;
  return page(
    c,
    { title, section: "runs", status: refused.status, source },
    <>
      <Live id="heading">
        <PageHeader
          title={title}
          detail={<Facts session={session} />}
          back={frame ? undefined : { href: "/runs", label: "Runs" }}
        />
        {session.failure && <Notice tone="danger">{session.failure}</Notice>}
        {stoppable && <Stop session={session} />}
      </Live>
      {await terminalSection(c, session)}
      <div class="columns">
        <div>
          <Section title="Waiting on">
            <OpenCards open={open}>
              <p class="panel muted" dir="auto">
                {session.activityDetail ?? NOTHING_OPEN[needOf(session)]}
              </p>
            </OpenCards>
          </Section>
          <Live id="output">{output && <Output text={output} />}</Live>
          <MessageBox session={session} open={open.items} refused={refused} />
        </div>
        <div>
          <Live id="history">
            {view.takenUp.length > 0 && !c.req.query("before") && <TakenUp {...view} />}
            <Section title="Timeline">
              <Panel>
                <Timeline sessionId={session.id} events={events} />
                {earlier > 0 && <LinkButton href={`?before=${earlier}`}>Earlier events</LinkButton>}
              </Panel>
            </Section>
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
