import { Hono } from "hono";
import { readAgent } from "../../actions/agents.ts";
import { listOpenAsks } from "../../actions/inbox.ts";
import { listSessions } from "../../actions/sessions.ts";
import type { Agent } from "../../contract/access.ts";
import type { Session } from "../../contract/session.ts";
import { OpenCards, offsetOf } from "../card/list.tsx";
import { Pager } from "../manage/lists.tsx";
import { LastHeard, StatusBadge } from "../runs/state.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, Row, Rows, Section } from "../ui/panel.tsx";
import type { Web } from "../web.ts";
import { agentPage, agentPath, mayChange } from "./frame.tsx";

const SESSIONS_SHOWN = 15;

function SessionRow({ session }: { session: Session }) {
  const { id, title, name, task } = session;
  const detail = (
    <>
      <StatusBadge session={session} />{" "}
      {task && (
        <>
          <bdi>{task}</bdi> ·{" "}
        </>
      )}
      <LastHeard session={session} />
    </>
  );
  return <Row href={`/sessions/${id}`} title={title ?? name} detail={detail} />;
}

function NothingOpen({ agent, toConnect }: { agent: Agent; toConnect: boolean }) {
  if (agent.revokedAt)
    return (
      <Empty title="This agent is revoked" icon="dash">
        It can ask nothing more. Its sessions stay on record.
      </Empty>
    );
  return (
    <Empty title="Nothing is waiting">
      {toConnect ? (
        <>
          It has not called yet. <a href={agentPath(agent, "/connect")}>Connect it</a>, and its asks appear
          here.
        </>
      ) : (
        "Its asks appear here as they arrive."
      )}
    </Empty>
  );
}

export const overviewRoutes = new Hono<Web>();

overviewRoutes.get("/:id", async (c) => {
  const { context } = c.var;
  const agentId = c.req.param("id");
  const from = offsetOf(c);
  const [agent, open, sessions] = await Promise.all([
    readAgent(context, agentId),
    listOpenAsks(context, { agentId }, from),
    listSessions(context, { agentId, cursor: c.req.query("cursor"), limit: SESSIONS_SHOWN }),
  ]);
  const unused = sessions.items.length === 0;
  const content = (
    <div class="columns">
      <Section title="Open">
        <OpenCards open={open}>
          <NothingOpen agent={agent} toConnect={unused && mayChange(c, agent)} />
        </OpenCards>
      </Section>
      <Section title="Sessions">
        <Live id="sessions">
          {unused ? (
            <p class="panel muted">None yet.</p>
          ) : (
            <Rows>
              {sessions.items.map((session) => (
                <SessionRow session={session} />
              ))}
            </Rows>
          )}
          <Pager next={sessions.next} />
        </Live>
      </Section>
    </div>
  );
  return agentPage(c, agent, "", content);
});
