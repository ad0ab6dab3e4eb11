import { isEntitled } from "../../rules/access.ts";
import { WORDS } from "../../rules/card/words.ts";
import { taskUrl } from "../../rules/links.ts";
import { Avatar, Badge } from "../ui/badge.tsx";
import { Time } from "../ui/time.tsx";
import { useMember, useViewer } from "../web.ts";
import type { CardProps } from "./card-form.tsx";

function TaskChip({ blocks, task }: { blocks: boolean; task: string }) {
  const chip = (
    <Badge tone={blocks ? "warn" : undefined} icon={blocks ? undefined : "tasks"}>
      <span class="one-line">
        {blocks && `${WORDS.blocks} `}
        <bdi>{task}</bdi>
      </span>
    </Badge>
  );
  return useViewer().base ? chip : <a href={taskUrl("", task)}>{chip}</a>;
}

interface Props extends CardProps {
  /** In its task's record, where an open card says so and none need name the task. */
  inRecord?: boolean;
}

/** Who is asking, from which of its windows, about what, and until when. */
export function Heading({ ask, card, inRecord }: Props) {
  const { base } = useViewer();
  const open = ask.status === "pending";
  const { word, tone } = card.verdict;
  const entitled = isEntitled(useMember().actor, ask.agent.id);
  const Who = entitled ? "a" : "div";
  return (
    <div class="card-heading">
      <Who class="who" href={entitled ? `${base}/sessions/${ask.session.id}` : undefined}>
        <Avatar name={ask.agent.name} />
        <span>
          <bdi class="label one-line">{ask.agent.name}</bdi>
          <bdi class="hint">{card.session}</bdi>
        </span>
      </Who>
      <a class="age hint" href={`${base}/asks/${ask.id}`}>
        <span class="visually-hidden">Asked </span>
        <Time at={ask.createdAt} />
      </a>
      <div class="cluster chips">
        <Badge icon={ask.kind}>{card.kind}</Badge>
        {(!open || inRecord) && <Badge tone={tone}>{word}</Badge>}
        {ask.held && <Badge tone="info">{WORDS.inReview}</Badge>}
        {ask.task !== null && (!inRecord || card.blocks) && <TaskChip blocks={card.blocks} task={ask.task} />}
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
