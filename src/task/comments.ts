import type { Comment } from "../contract/task.ts";
import { actOf, type Caller, notFound } from "../rules/access.ts";
import { REDACTED } from "../rules/ask/redact.ts";
import { keyReused, type Replayable } from "../rules/idempotency.ts";
import { type Reach, resolveMentions } from "../rules/task/comments.ts";
import type { CommentEvent, StoredTaskEvent } from "../rules/task/events.ts";
import { iso } from "../rules/time.ts";
import type { TaskChange } from "./change.ts";

export interface NewComment {
  id: string;
  text: string;
  reach: Reach;
}

type StoredComment = StoredTaskEvent & CommentEvent;

function findComment({ store }: TaskChange, id: string): StoredComment | undefined {
  const event = store.eventByKey(id);
  return event?.type === "task.comment" ? event : undefined;
}

function viewComment({ task }: TaskChange, event: StoredComment): Comment {
  const { commentId: id, text, by, via, mentions, notReached = [] } = event;
  return { id, task: task.id, text, by, via, at: iso(event.at), mentions, notReached };
}

export function addComment(
  change: TaskChange,
  { id, text, reach }: NewComment,
  caller: Caller,
): Replayable<Comment> {
  const first = findComment(change, id);
  if (first && !first.redacted && first.text !== text) throw keyReused();
  if (first) return { value: viewComment(change, first), replayed: true };
  const act = actOf(caller);
  const { told, notReached } = resolveMentions(text, change.store.runs(), reach, caller);
  const message = { text, ...act, steer: false, cancelled: [], mentionedOn: change.task.id };
  const sessionIds = told.map(({ sessionId }) => sessionId);
  for (const sessionId of sessionIds) change.tell(sessionId, { type: "mention", commentId: id, message });
  const mentions = [...new Map(told.map(({ agent }) => [agent.id, agent])).values()];
  const comment = {
    type: "task.comment" as const,
    commentId: id,
    text,
    mentions,
    notReached,
    reach,
    sessionIds,
  };
  return { value: viewComment(change, change.record({ ...comment, ...act }, id)), replayed: false };
}

/** `sessionIds` are the task's sessions, for a comment that did not record which of them it reached. */
export function redactComment(change: TaskChange, id: string, sessionIds: string[], caller: Caller): Comment {
  const comment = findComment(change, id);
  if (!comment) throw notFound("comment");
  if (comment.redacted) return viewComment(change, comment);
  const redacted = { ...comment, text: REDACTED, notReached: [], redacted: true };
  change.store.replaceEvent(redacted);
  for (const sessionId of comment.sessionIds ?? (comment.mentions.length > 0 ? sessionIds : []))
    change.tell(sessionId, { type: "redact_mention", commentId: id });
  const { seq, at } = comment;
  change.record({ type: "task.comment_redacted", ...actOf(caller), commentId: id, comment: { seq, at } });
  return viewComment(change, redacted);
}
