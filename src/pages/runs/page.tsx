import { listAgents } from "../../actions/agents.ts";
import { RUNS_PER_PAGE, type RunsBoard, viewRunsBoard } from "../../actions/runs.ts";
import { limits } from "../../contract/limits.ts";
import { taskUrl } from "../../rules/links.ts";
import { describeListeners } from "../../rules/session/board.ts";
import { offsetOf } from "../card/list.tsx";
import { page } from "../respond.tsx";
import { Written } from "../text/prose.tsx";
import { Avatar } from "../ui/badge.tsx";
import { Icon } from "../ui/icon.tsx";
import { Empty } from "../ui/notice.tsx";
import { PageLinks } from "../ui/page-links.tsx";
import { Live, PageHeader, Row, Rows, Section } from "../ui/panel.tsx";
import type { WebContext } from "../web.ts";
import { RunRow } from "./row.tsx";
import { type RefusedStart, StartRun } from "./start.tsx";

function Due({ due, listeners }: RunsBoard) {
  return (
    <Section title="Due to start">
      <Rows>
        {due.map(({ agent, task }) => (
          <Row
            href={taskUrl("", task)}
            lead={<Avatar name={agent.name} />}
            title={
              <>
                <bdi>{agent.name}</bdi> on <bdi>{task}</bdi>
              </>
            }
            detail={<Written text={describeListeners(agent.name, listeners(agent.id))} />}
          />
        ))}
      </Rows>
    </Section>
  );
}

function Runs({ runs, singleAsks }: RunsBoard) {
  return (
    <>
      {singleAsks > 0 && (
        <a class="run-link" href="/">
          <Icon name="inbox" />
          {singleAsks === 1
            ? "1 ask with no run of its own is"
            : `${singleAsks} asks with no run of their own are`}{" "}
          waiting in the inbox
        </a>
      )}
      {runs.length > 0 ? (
        <Rows>
          {runs.map((run) => (
            <RunRow {...run} />
          ))}
        </Rows>
      ) : (
        <Empty icon="runs" title="No runs">
          A run appears when a connected coding agent starts work, or under <code>holdpoint run</code>.
        </Empty>
      )}
    </>
  );
}

export async function runsPage(c: WebContext, refused: RefusedStart = {}): Promise<Response> {
  const { context } = c.var;
  const from = offsetOf(c);
  const [board, agents] = await Promise.all([
    viewRunsBoard(context, from),
    listAgents(context, { limit: limits.pageSize }),
  ]);
  return page(
    c,
    { title: "Runs", section: "runs", status: refused.status, source: refused.status ? "/runs" : undefined },
    <>
      <PageHeader title="Runs" />
      <div class="columns">
        <div class="close">
          <StartRun agents={agents.items} refused={refused} />
          <Live id="runs">
            <Runs {...board} />
            <PageLinks from={from} size={RUNS_PER_PAGE} next={board.more ? from + RUNS_PER_PAGE : null} />
          </Live>
        </div>
        <div>
          <Live id="due">{board.due.length > 0 && <Due {...board} />}</Live>
        </div>
      </div>
    </>,
  );
}
