import { OPEN_PER_PAGE } from "../../actions/inbox.ts";
import { listSessions } from "../../actions/sessions.ts";
import { viewTaskPage } from "../../actions/task-page.ts";
import type { Session } from "../../contract/session.ts";
import { sessionLabel } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { stateOf } from "../../rules/session/board.ts";
import { CardList, offsetOf } from "../card/list.tsx";
import type { Refused } from "../refused.tsx";
import { page } from "../respond.tsx";
import { LastHeard } from "../runs/state.tsx";
import { Markdown } from "../text/prose.tsx";
import { Avatar } from "../ui/badge.tsx";
import { Button, LinkButton } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { PageLinks } from "../ui/page-links.tsx";
import { Live, PageHeader, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { WebContext } from "../web.ts";
import { Activity } from "./activity.tsx";
import { Banner, StatusForm } from "./banner.tsx";
import { Failures } from "./failures.tsx";
import { StatusBadge } from "./list.tsx";

function Runs({ sessions }: { sessions: Session[] }) {
  if (sessions.length === 0) return null;
  return (
    <Section title="Latest runs">
      <Rows>
        {sessions.map((session) => (
          <Row
            href={`/sessions/${session.id}`}
            lead={<Avatar name={session.agent.name} />}
            title={sessionLabel(session)}
            detail={
              <>
                {session.stage && `${session.stage} · `}
                {stateOf(session)} · <LastHeard session={session} />
              </>
            }
          />
        ))}
      </Rows>
    </Section>
  );
}

export async function taskPage(c: WebContext, id: string, refused: Refused = {}): Promise<Response> {
  const { context } = c.var;
  const from = offsetOf(c);
  const view = await viewTaskPage(context, id, { from, cursor: c.req.query("activity") });
  const { task, asks, activity, hiddenApprovals } = view;
  const runs = await listSessions(context, { task: id, limit: 5 });
  const path = taskUrl("", id);
  const detail = (
    <>
      <StatusBadge status={task.status} />
      <span>
        {task.title && <bdi>{id} · </bdi>}updated <Time at={task.updatedAt} />
      </span>
    </>
  );
  return page(
    c,
    {
      title: task.title || id,
      section: "tasks",
      status: refused.status,
      source: refused.status ? path : undefined,
    },
    <>
      <Live id="heading">
        <PageHeader title={task.title || id} detail={detail} back={{ href: "/tasks", label: "Tasks" }} />
      </Live>
      <div class="columns">
        <div>
          <Live id="blockers">
            <Banner {...view} />
            <Failures failures={task.failures} />
            {task.description && (
              <Panel>
                <Markdown text={task.description} />
              </Panel>
            )}
          </Live>
          <Section title="Asks and answers">
            <CardList asks={asks.items} inRecord />
            <Live id="after-cards">
              {hiddenApprovals > 0 && (
                <p class="panel muted">
                  {hiddenApprovals === 1 ? "1 approval is" : `${hiddenApprovals} approvals are`} not shown.
                  Only those who may answer an agent see its calls.
                </p>
              )}
              {from + asks.items.length + hiddenApprovals === 0 && (
                <p class="panel muted">Nothing has been asked on this task.</p>
              )}
              <PageLinks
                from={from}
                size={OPEN_PER_PAGE}
                next={asks.more ? from + asks.items.length : null}
              />
            </Live>
          </Section>
        </div>
        <div>
          <Section title="Activity">
            <Panel>
              <Form action={`${path}/comments`} draft={`${id}:comment`} retries>
                <TextArea
                  label="Comment"
                  hideLabel
                  placeholder="Comment, or @mention an agent"
                  name="text"
                  value={refused.text}
                  required
                />
                <Actions notice={refused.notice}>
                  <Button>Add comment</Button>
                </Actions>
              </Form>
              <Live id="activity">
                <Activity events={activity.items} asks={view.named} />
                {activity.next && (
                  <LinkButton href={`?activity=${activity.next}`}>Earlier activity</LinkButton>
                )}
              </Live>
            </Panel>
          </Section>
          <Live id="runs">
            <Runs sessions={runs.items} />
            <StatusForm {...view} />
          </Live>
        </div>
      </div>
    </>,
  );
}
