import { Hono } from "hono";
import type { PropsWithChildren } from "hono/jsx";
import { groupOpenAsks, listOpenAsks, listRecentOutcomes, tallyInbox } from "../../actions/inbox.ts";
import { readAsk } from "../../actions/read-asks.ts";
import type { Ask } from "../../contract/ask.ts";
import { outcomeLine, verdictOf } from "../../rules/card/outcome.ts";
import { alikeFor } from "../asks/page.tsx";
import { AfterCards, offsetOf } from "../card/list.tsx";
import { VerdictMark } from "../card/outcome.tsx";
import { TakeBack } from "../card/take-back.tsx";
import { fragment, page } from "../respond.tsx";
import { PushOffer } from "../settings/push.tsx";
import { Headline } from "../text/prose.tsx";
import { classes } from "../ui/button.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, PageHeader, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { decisionRoutes } from "./decisions.tsx";
import { filterOf, isFiltered } from "./filters.tsx";
import { FirstAgent } from "./first-agent.tsx";
import { AskRow, AskRows, FEW } from "./rows.tsx";
import { Selection } from "./selection.tsx";
import { Tools } from "./tools.tsx";

function Tile({
  label,
  href,
  urgent,
  children,
}: PropsWithChildren<{ label: string; href?: string; urgent?: boolean }>) {
  const Tag = href ? "a" : "div";
  return (
    <Tag class={classes("tile", urgent && "danger")} href={href}>
      <span>{label}</span> <strong>{children}</strong>
    </Tag>
  );
}

function Outcomes({ asks }: { asks: Ask[] }) {
  return (
    <Section title="Recent outcomes">
      <Rows>
        {asks.map((ask) => (
          <Row
            href={`/asks/${ask.id}`}
            lead={<VerdictMark {...verdictOf(ask)} />}
            title={
              <span class="one-line">
                <Headline ask={ask} />
              </span>
            }
            detail={
              <>
                <bdi>{outcomeLine(ask)}</bdi> · <Time at={ask.outcome?.at ?? ask.createdAt} />
              </>
            }
          >
            {ask.actions?.includes("revoke") && <TakeBack ask={ask} />}
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

export const inboxRoutes = new Hono<Web>();

inboxRoutes.get("/", async (c) => {
  const { context } = c.var;
  const filter = filterOf(c);
  const wanted = { whose: "mine" as const, ...filter };
  const [tally, open, outcomes] = await Promise.all([
    tallyInbox(context),
    listOpenAsks(context, wanted, offsetOf(c)),
    listRecentOutcomes(context),
  ]);
  const groups = tally.open > FEW || isFiltered(filter) ? await groupOpenAsks(context, wanted) : null;
  return page(
    c,
    { title: "Inbox", section: "inbox", count: tally.open, assets: ["push.js"] },
    <>
      <PageHeader title="Inbox" />
      <div id="tiles" class="tiles" data-live>
        <Tile label="Needs attention" urgent={tally.open > 0}>
          {tally.open}
        </Tile>
        <Tile label="Runs waiting" href="/runs">
          {tally.waitingSessions}
        </Tile>
        <Tile label="Blocked tasks" href="/tasks?status=blocked">
          {tally.blockedTasks}
        </Tile>
        <Tile label="Next deadline">
          {tally.nextDeadline ? <Time at={tally.nextDeadline} due /> : "None"}
        </Tile>
      </div>
      <div class="columns">
        <div class="close triage">
          <Tools filter={filter} groups={groups} routedToOthers={tally.routedToOthers} />
          <AskRows open={open} />
          <AfterCards open={open}>
            {isFiltered(filter) ? (
              <Empty title="Nothing matches">No open ask matches these filters.</Empty>
            ) : outcomes.length > 0 || tally.routedToOthers > 0 ? (
              <Empty title="All clear">
                No agent is waiting on you. New asks appear here as they arrive.
              </Empty>
            ) : (
              <FirstAgent origin={context.origin} />
            )}
          </AfterCards>
          <Selection />
        </div>
        <div>
          <PushOffer />
          <Live id="outcomes">{outcomes.length > 0 && <Outcomes asks={outcomes} />}</Live>
        </div>
      </div>
    </>,
  );
});

inboxRoutes.get("/inbox/rows/:id", async (c) => {
  const ask = await readAsk(c.var.context, c.req.param("id"));
  return fragment(c, <AskRow ask={ask} alike={await alikeFor(c.var.context, ask)} />);
});

inboxRoutes.route("/", decisionRoutes);
