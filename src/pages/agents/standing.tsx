import { Hono } from "hono";
import { listStanding, revokeStanding } from "../../actions/standing-approvals.ts";
import { parse } from "../../contract/errors.ts";
import { type StandingApproval, StandingApprovalQuery } from "../../contract/standing-approval.ts";
import { RowAction } from "../manage/controls.tsx";
import { done } from "../manage/flash.ts";
import { counted, Pager } from "../manage/lists.tsx";
import { Done } from "../manage/made.tsx";
import { managePage, onSubmit, param, type View } from "../manage/submission.tsx";
import { Written } from "../text/prose.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, PageHeader, Row, Rows } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";

export const STANDING_PATH = "/agents/standing-approvals";

function Until({ standing: { sessionId, expiresAt } }: { standing: StandingApproval }) {
  if (sessionId) return <a href={`/sessions/${sessionId}`}>For one run</a>;
  if (!expiresAt) return <>Until revoked</>;
  return (
    <>
      Ends <Time at={expiresAt} due />
    </>
  );
}

function StandingRow({ standing }: { standing: StandingApproval }) {
  const { id, agent, by, label, uses, askId } = standing;
  const detail = (
    <>
      <bdi>{agent.name}</bdi> · {counted(uses, "use")} · <Until standing={standing} /> ·{" "}
      <a href={`/asks/${askId}`}>
        Made by <bdi>{by.name}</bdi>
      </a>
    </>
  );
  return (
    <Row title={<Written text={label} />} detail={detail}>
      <RowAction action={`${STANDING_PATH}/${id}/revoke`} verb="Revoke" of={label} />
    </Row>
  );
}

const view: View = async (c, refusal) => {
  const { items, next } = await listStanding(c.var.context, parse(StandingApprovalQuery, c.req.query()));
  return managePage(
    c,
    { title: "Standing approvals", section: "agents" },
    refusal,
    <>
      <PageHeader
        title="Standing approvals"
        detail="Calls that these cover run without asking anyone."
        back={{ href: "/agents", label: "Agents" }}
      />
      <Done />
      <Live id="standing">
        {items.length === 0 ? (
          <Empty title="None in force" icon="approval">
            When you approve a call, its card offers to stop asking about its like.
          </Empty>
        ) : (
          <Rows>
            {items.map((standing) => (
              <StandingRow standing={standing} />
            ))}
          </Rows>
        )}
        <Pager next={next} />
      </Live>
    </>,
  );
};

export const standingRoutes = new Hono<Web>();

standingRoutes.get("/", (c) => view(c));

standingRoutes.post(
  "/:id/revoke",
  onSubmit(view, async (c) => {
    await revokeStanding(c.var.context, param(c));
    return done(c, STANDING_PATH, "Revoked. Those calls are asked again");
  }),
);
