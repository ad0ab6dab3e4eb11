import type { TaskView } from "../../actions/task-page.ts";
import type { Named } from "../../contract/values.ts";
import { denialOf, effects } from "../../rules/authority.ts";
import { headlineOf } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { describeListeners } from "../../rules/session/board.ts";
import { Written } from "../text/prose.tsx";
import { Button } from "../ui/button.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { useMember } from "../web.ts";

function Blockers({ task: { blockedBy }, blockerIds, named }: TaskView) {
  return (
    <Notice tone="warn">
      <p class="label">
        Blocked. No run starts until {blockedBy.length === 1 ? "this is" : `these ${blockedBy.length} are`}{" "}
        settled.
      </p>
      {blockerIds.map((id, index) => {
        const ask = named.find((each) => each.id === id);
        return (
          <a class="blocker-link" href={`/asks/${id}`} dir="auto">
            {ask ? headlineOf(ask) : `Blocker ${index + 1}`}
          </a>
        );
      })}
    </Notice>
  );
}

function AwaitedRun({ agent, task, listeners }: TaskView & { agent: Named }) {
  const name = <bdi>{agent.name}</bdi>;
  const resume = task.resumes.find((each) => each.agent.id === agent.id);
  const listening = <Written text={describeListeners(agent.name, listeners(agent.id))} />;
  if (listeners(agent.id).revoked) return <p>No run will take this up: {listening}</p>;
  if (!resume) return <p>An answer is waiting, and the last run of {name} ended without confirming it.</p>;
  return (
    <p>
      {resume.asks.length > 0 && "An answer is waiting. "}A run of {name} is due. {listening}
    </p>
  );
}

/** What the task is waiting for: people, or a run. */
export function Banner(view: TaskView) {
  const { task, listeners } = view;
  const caller = useMember();
  if (task.blockedBy.length > 0) return <Blockers {...view} />;
  const awaited = new Map(
    [...task.resumes.map(({ agent }) => agent), ...task.stalled].map((it) => [it.id, it]),
  );
  if (task.status !== "open" || awaited.size === 0) return null;
  const mayRunAgain = [...awaited.keys()].some(
    (agentId) => !listeners(agentId).revoked && !denialOf(caller, { agentId }, effects.control),
  );
  return (
    <Notice icon="play">
      <div class="stack">
        {[...awaited.values()].map((agent) => (
          <AwaitedRun {...view} agent={agent} />
        ))}
        {mayRunAgain && (
          <Form action={`${taskUrl("", task.id)}/run-again`}>
            <Actions>
              <Button tone="primary">Run again</Button>
            </Actions>
          </Form>
        )}
      </div>
    </Notice>
  );
}

const MOVES = { open: "Reopen task", completed: "Mark completed", cancelled: "Cancel task" };

export function StatusForm({ task, moves }: TaskView) {
  if (moves.length === 0) return null;
  const closed = moves.includes("open");
  return (
    <Disclosure summary={closed ? "Reopen" : "Close this task"}>
      <Form action={`${taskUrl("", task.id)}/status`}>
        <p class="hint">
          {closed
            ? "Agents can then work on it again."
            : "Closing it cancels its open asks. Cancelling it also stops its runs."}
        </p>
        <Actions>
          {moves.map((status) => (
            <Button tone={status === "cancelled" ? "danger" : undefined} name="status" value={status}>
              {MOVES[status]}
            </Button>
          ))}
        </Actions>
      </Form>
    </Disclosure>
  );
}
