import { listTaskRecord } from "../../actions/inbox.ts";
import { listSessions } from "../../actions/sessions.ts";
import { listActivity, readTask } from "../../actions/tasks.ts";
import type { Session } from "../../contract/session.ts";
import { sessionLabel } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { stateOf } from "../../rules/session/board.ts";
import { CardList } from "../card/list.tsx";
import type { Refused } from "../refused.tsx";
import { page } from "../respond.tsx";
import { LastHeard } from "../runs/state.tsx";
import { Markdown } from "../text/prose.tsx";
import { Avatar } from "../ui/badge.tsx";
import { Button, LinkButton } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import { Actions, Form } from "../ui/form.tsx";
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
  const [task, record, activity, runs] = await Promise.all([
    readTask(context, id),
    listTaskRecord(context, id, { cursor: c.req.query("asks"), limit: 20 }),
    listActivity(context, id, { cursor: c.req.query("activity"), limit: 40 }),
    listSessions(context, { task: id, limit: 5 }),
  ]);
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
            <Banner task={task} asks={record.items} />
            <Failures failures={task.failures} />
            {task.description && (
              <Panel>
                <Markdown text={task.description} />
              </Panel>
            )}
          </Live>
          <Section title="Questions and answers">
            <CardList asks={record.items} inRecord />
            <Live id="after-cards">
              {record.items.length === 0 && <p class="panel muted">Nothing has been asked on this task.</p>}
              {record.next && <LinkButton href={`?asks=${record.next}`}>Older questions</LinkButton>}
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
                <Activity events={activity.items} asks={record.items} />
                {activity.next && (
                  <LinkButton href={`?activity=${activity.next}`}>Earlier activity</LinkButton>
                )}
              </Live>
            </Panel>
          </Section>
          <Live id="runs">
            <Runs sessions={runs.items} />
            <StatusForm task={task} />
          </Live>
        </div>
      </div>
    </>,
  );
}
