import type { Ask } from "../../contract/ask.ts";
import type { Task } from "../../contract/task.ts";
import { headlineOf } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { Button } from "../ui/button.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure } from "../ui/panel.tsx";

const BLOCKERS_LISTED = 20;

/** What the task is waiting for: people, or a run. */
export function Banner({ task, asks }: { task: Task; asks: Ask[] }) {
  const { blockedBy } = task;
  if (blockedBy.length > 0) {
    return (
      <Notice tone="warn">
        <p class="label">
          Blocked. No run starts until {blockedBy.length === 1 ? "this is" : `these ${blockedBy.length} are`}{" "}
          settled.
        </p>
        {blockedBy.slice(0, BLOCKERS_LISTED).map((id, index) => {
          const ask = asks.find((each) => each.id === id);
          return (
            <a class="blocker-link" href={`/asks/${id}`} dir="auto">
              {ask ? headlineOf(ask) : `Blocker ${index + 1}`}
            </a>
          );
        })}
      </Notice>
    );
  }
  const owed = new Set([...task.resumes.map(({ agent }) => agent), ...task.stalled].map(({ name }) => name));
  if (task.status !== "open" || owed.size === 0) return null;
  return (
    <Notice icon="play">
      <Form action={`${taskUrl("", task.id)}/run-again`}>
        <p>
          An answer is waiting, and no run of <bdi>{[...owed].join(" or ")}</bdi> has taken it up.
        </p>
        <Actions>
          <Button tone="primary">Run again</Button>
        </Actions>
      </Form>
    </Notice>
  );
}

export function StatusForm({ task }: { task: Task }) {
  const closed = task.status === "completed" || task.status === "cancelled";
  return (
    <Disclosure summary={closed ? "Reopen" : "Close this task"}>
      <Form action={`${taskUrl("", task.id)}/status`}>
        <p class="hint">
          {closed ? "Agents can then work on it again." : "Closing it cancels its open asks."}
        </p>
        <Actions>
          <Button name="status" value={closed ? "open" : "completed"}>
            {closed ? "Reopen task" : "Mark completed"}
          </Button>
          {!closed && (
            <Button tone="danger" name="status" value="cancelled">
              Cancel task
            </Button>
          )}
        </Actions>
      </Form>
    </Disclosure>
  );
}
