import type { DueResume } from "../contract/task.ts";
import type { AskRecord } from "./ask/state.ts";
import { type Audience, audienceOfAsk, audienceOfSession } from "./audience.ts";
import type { SessionRecord } from "./session/state.ts";
import type { TaskRecord } from "./task/state.ts";

/**
 * What a courier is told. It holds records, not views: a channel must show an ask through `viewAsk`,
 * which hides what its reader may not see. The record is the newest one, so it may be past the event.
 */
export type Notice = {
  /** The same however often it is handed over, and free of dots. */
  id: string;
  at: number;
} & (
  | {
      /** A question under review is announced as `ask.held`, and later `ask.passed`, never as `ask.created`. */
      type:
        | "ask.created"
        | "ask.held"
        | "ask.passed"
        | "ask.settled"
        | "ask.consumed"
        | "ask.executed"
        | "ask.voted"
        | "ask.revoked"
        | "answer.held";
      ask: AskRecord;
    }
  | { type: "answer.refused" | "answer.lapsed"; ask: AskRecord; authorId: string }
  /** Escalated or reassigned. It is news only to those in `added`. */
  | { type: "ask.rerouted"; ask: AskRecord; added: string[]; escalated: boolean }
  /** Redacted, or past retention: a courier drops whatever it keeps of this ask or comment. */
  | {
      type: "ask.erased";
      askId: string;
      task: string | null;
      /** Retention has freed the ask's key, so a later notice with this `askId` is of another ask. */
      keyFreed?: boolean;
    }
  | { type: "session.ended"; session: SessionRecord }
  | { type: "task.blocked" | "task.unblocked" | "task.completed" | "task.cancelled"; task: TaskRecord }
  | { type: "task.resume"; resume: DueResume; brief: string }
);

export type NoticeType = Notice["type"];
export type AskNotice = Extract<Notice, { ask: AskRecord }>;

export function audiencesOf(notice: Notice): Audience[] {
  if (notice.type === "ask.rerouted" && notice.ask.route) {
    const { route, votes = [] } = notice.ask;
    const to = notice.added.filter((addressee) => route.to.includes(addressee));
    const except = [...route.except, ...votes.map(({ by }) => by.id)];
    return [
      { ...audienceOfAsk(notice.ask), route: { to, except, unreachable: false, former: route.former } },
    ];
  }
  if ("ask" in notice) return [audienceOfAsk(notice.ask)];
  if ("askId" in notice) return [];
  if ("session" in notice) return [audienceOfSession(notice.session)];
  const agentIds = "resume" in notice ? [notice.resume.agent.id] : notice.task.agentIds;
  return agentIds.map((agentId) => ({ agentId }));
}
