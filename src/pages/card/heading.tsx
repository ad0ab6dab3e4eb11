import type { Ask } from "../../contract/ask.ts";
import { taskUrl } from "../../rules/links.ts";
import { Avatar, Badge } from "../ui/badge.tsx";
import { Time } from "../ui/time.tsx";
import { useViewer } from "../web.ts";
import { KIND_NAMES, sessionLabel, verdictOf } from "./wording.ts";

export function blocksTask(ask: Ask): boolean {
  const blocking = ask.kind === "question" ? ask.blocking : ask.kind === "assist" || ask.kind === "secret";
  return blocking && ask.task !== null && ask.status === "pending";
}

function TaskChip({ ask, task }: { ask: Ask; task: string }) {
  const blocks = blocksTask(ask);
  const chip = (
    <Badge tone={blocks ? "warn" : undefined} icon={blocks ? undefined : "tasks"}>
      <span class="one-line">
        {blocks && "Blocks "}
        <bdi>{task}</bdi>
      </span>
    </Badge>
  );
  return useViewer().base ? chip : <a href={taskUrl("", task)}>{chip}</a>;
}

interface Props {
  ask: Ask;
  entitled: boolean;
  /** In its task's record, where an open card says so and none need name the task. */
  inRecord?: boolean;
}

/** Who is asking, from which of its windows, about what, and until when. */
export function Heading({ ask, entitled, inRecord }: Props) {
  const { base } = useViewer();
  const open = ask.status === "pending";
  const { word, tone } = verdictOf(ask);
  const Who = entitled ? "a" : "div";
  return (
    <div class="card-heading">
      <Who class="who" href={entitled ? `${base}/sessions/${ask.session.id}` : undefined}>
        <Avatar name={ask.agent.name} />
        <span>
          <bdi class="label one-line">{ask.agent.name}</bdi>
          <bdi class="hint">{sessionLabel(ask.session)}</bdi>
        </span>
      </Who>
      <a class="age hint" href={`${base}/asks/${ask.id}`}>
        <span class="visually-hidden">Asked </span>
        <Time at={ask.createdAt} />
      </a>
      <div class="cluster chips">
        <Badge icon={ask.kind}>{KIND_NAMES[ask.kind]}</Badge>
        {(!open || inRecord) && <Badge tone={tone}>{word}</Badge>}
        {ask.held && <Badge tone="info">In review</Badge>}
        {ask.task !== null && (!inRecord || blocksTask(ask)) && <TaskChip ask={ask} task={ask.task} />}
        {open && ask.expiresAt && (
          <Badge icon="clock">
            <span>
              Expires <Time at={ask.expiresAt} due />
            </span>
          </Badge>
        )}
      </div>
    </div>
  );
}
