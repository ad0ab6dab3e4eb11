import { listTasksByActivity } from "../../actions/tasks.ts";
import { parse } from "../../contract/errors.ts";
import { type Task, TaskQuery, TaskStatus } from "../../contract/task.ts";
import { clip } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { page } from "../respond.tsx";
import { Badge } from "../ui/badge.tsx";
import { LinkButton } from "../ui/button.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, PageHeader, Row, Rows, Tabs } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { WebContext } from "../web.ts";

const STATUSES = {
  open: { label: "Open", tone: "info" },
  blocked: { label: "Blocked", tone: "warn" },
  completed: { label: "Completed", tone: "good" },
  cancelled: { label: "Cancelled", tone: undefined },
} as const;

export const StatusBadge = ({ status }: Pick<Task, "status">) => (
  <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
);

function TaskRow({ task }: { task: Task }) {
  const { id, title, blockedBy } = task;
  const path = taskUrl("", id);
  const unclaimed = task.status === "open" && task.resumes.length + task.stalled.length > 0;
  return (
    <Row
      href={path}
      title={title ? clip(title) : id}
      detail={
        <span class="cluster">
          <StatusBadge status={task.status} />
          {unclaimed && <Badge>Waiting for a run</Badge>}
          <span>
            {title && <bdi>{id} · </bdi>}
            <Time at={task.updatedAt} />
          </span>
        </span>
      }
    >
      {blockedBy.length > 0 && (
        <LinkButton href={blockedBy.length === 1 ? `/asks/${blockedBy[0]}` : `${path}#blockers`}>
          {blockedBy.length === 1 ? "1 blocker" : `${blockedBy.length} blockers`}
        </LinkButton>
      )}
    </Row>
  );
}

export async function taskList(c: WebContext): Promise<Response> {
  const query = parse(TaskQuery, {
    status: c.req.query("status") || undefined,
    cursor: c.req.query("cursor"),
  });
  const { status } = query;
  const { items, next } = await listTasksByActivity(c.var.context, query);
  const tabs = TaskStatus.options.map((each) => ({
    href: `/tasks?status=${each}`,
    label: STATUSES[each].label,
    current: each === status,
  }));
  return page(
    c,
    { title: "Tasks", section: "tasks" },
    <>
      <PageHeader title="Tasks" />
      <Tabs label="Filter by status" tabs={[{ href: "/tasks", label: "All", current: !status }, ...tabs]} />
      <Live id="tasks">
        {items.length > 0 ? (
          <Rows>
            {items.map((task) => (
              <TaskRow task={task} />
            ))}
          </Rows>
        ) : (
          <Empty icon="tasks" title={status ? `No ${status} tasks` : "No tasks yet"}>
            A task appears when an agent names it in an ask or a run.
          </Empty>
        )}
        {next && <LinkButton href={`/tasks?status=${status ?? ""}&cursor=${next}`}>More tasks</LinkButton>}
      </Live>
    </>,
  );
}
