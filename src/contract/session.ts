import { z } from "zod";
import { Ask } from "./ask.ts";
import { limits } from "./limits.ts";
import { Resume } from "./task.ts";
import { JudgedCall } from "./tool-policy.ts";
import {
  Author,
  Door,
  filled,
  ListWarnings,
  Name,
  Named,
  PageQuery,
  PersonText,
  TaskId,
  Time,
  WaitQuery,
} from "./values.ts";
import { Workplace } from "./workplace.ts";

export const SessionRole = z.enum(["work", "review"]);
export const SessionStatus = z.enum(["running", "waiting", "ended"]);
export type SessionStatus = z.infer<typeof SessionStatus>;

export const Activity = z.enum(["working", "needs_you", "turn_over", "silent", "ended"]);
export type Activity = z.infer<typeof Activity>;

export const ActivityInput = z.strictObject({
  session: Name,
  activity: Activity.exclude(["silent", "ended"]),
  detail: filled(limits.titleChars).nullish().meta({ description: "What it waits on, if that is no ask." }),
  title: filled(limits.titleChars).nullish(),
  workplace: Workplace.nullish(),
});
export type ActivityInput = z.infer<typeof ActivityInput>;

export const ReportedReason = z.enum(["completed", "inconclusive", "failed", "cancelled"]);
export type ReportedReason = z.infer<typeof ReportedReason>;

export const EndReason = z.enum([...ReportedReason.options, "lost", "idle"]);
export type EndReason = z.infer<typeof EndReason>;

export const StartInput = z.strictObject({
  name: Name.nullish(),
  title: filled(limits.titleChars).nullish(),
  task: TaskId.nullish(),
  stage: Name.nullish(),
  branch: Name.nullish(),
  role: SessionRole.nullish(),
  parentId: z.string().nullish(),
  leaseSeconds: z.number().min(1).max(limits.leaseSeconds).nullish(),
  resume: Name.nullish().meta({ description: "The id of the resume that this run claims." }),
});
export type StartInput = z.infer<typeof StartInput>;

export const EndInput = z.strictObject({
  reason: ReportedReason,
  saved: z.boolean().nullish().meta({ description: "Whether the work was pushed to the session's branch." }),
  failure: z.string().nullish().meta({
    description: "From its agent: what cut the run short. It is shortened, and credentials are masked.",
  }),
});
export type EndInput = z.infer<typeof EndInput>;

export const MessageInput = z.strictObject({
  text: PersonText,
  steer: z.boolean().default(true).meta({ description: "Cancel the pending questions and approvals." }),
  asks: z
    .array(Name)
    .max(limits.pendingAsks)
    .optional()
    .meta({ description: "Cancel only these, so that a steer closes no ask that its sender has not seen." }),
});
export type MessageInput = z.infer<typeof MessageInput>;

export const OutputInput = z.strictObject({
  text: z
    .string()
    .meta({ description: "The end of the run's output. It is cut, and credentials are masked." }),
});

export const Session = z
  .object({
    id: z.string(),
    url: z.string(),
    version: z.number().int(),
    name: z.string(),
    title: z.string().nullable(),
    agent: Named,
    task: z.string().nullable(),
    stage: z.string().nullable(),
    branch: z.string().nullable(),
    role: SessionRole,
    parentId: z.string().nullable(),
    leaseSeconds: z.number().nullable(),
    status: SessionStatus,
    activity: Activity.meta({ description: "`silent`: nothing heard for 15 minutes, and nothing pending." }),
    activityDetail: z.string().optional(),
    onlyGuests: z
      .literal(true)
      .optional()
      .meta({ description: "All that it waits on is for guests to answer." }),
    lastHeardAt: Time.meta({
      description:
        "Its agent's last call. A list has it to the minute, and not while the run waits on a person.",
    }),
    workplace: Workplace.optional(),
    waitingOn: z.array(z.string()).meta({ description: "The pending asks that it cannot go on without." }),
    createdAt: Time,
    endedAt: Time.nullable(),
    endReason: EndReason.nullable(),
    endedBy: Author.optional().meta({ description: "The member who stopped it, if one did." }),
    failure: z.string().optional().meta({ description: "What went wrong, if it failed or was lost." }),
    saved: z.boolean().nullable(),
    resume: Resume.nullable().meta({ description: "The resume that its start claimed." }),
  })
  .meta({ id: "Session" });
export type Session = z.infer<typeof Session>;

/** One session read from its object, which knows more than a list does. */
export const SessionDetail = Session.extend({
  listening: z.boolean().meta({ description: "Its agent is waiting now, or called a moment ago." }),
  output: z.string().nullable(),
  lastSeq: z.number().int().meta({ description: "The `seq` of its newest event." }),
}).meta({ id: "SessionDetail" });
export type SessionDetail = z.infer<typeof SessionDetail>;

export const StartedSession = SessionDetail.extend({ brief: z.string() }).meta({ id: "StartedSession" });
export type StartedSession = z.infer<typeof StartedSession>;

export const Message = z
  .object({
    text: z.string(),
    by: Author,
    via: Door,
    steer: z.boolean(),
    cancelled: z.array(z.string()).meta({ description: "The asks that it steered." }),
    mentionedOn: z.string().optional().meta({ description: "The task whose comment mentioned the agent." }),
  })
  .meta({ id: "Message" });
export type Message = z.infer<typeof Message>;

const stamp = { seq: z.number().int(), at: Time };

export const MessageEvent = z.object({ ...stamp, type: z.literal("message"), data: Message });
export type MessageEvent = z.infer<typeof MessageEvent>;

export const SessionEvent = z
  .discriminatedUnion("type", [
    z.object({
      ...stamp,
      type: z.enum(["ask.created", "ask.settled", "ask.consumed", "child.asked"]),
      data: Ask,
    }),
    z.object({ ...stamp, type: z.enum(["session.started", "session.ended"]), data: Session }),
    MessageEvent,
    z.object({ ...stamp, type: z.enum(["tool.allowed", "tool.denied"]), data: JudgedCall }),
  ])
  .meta({ id: "SessionEvent" });
export type SessionEvent = z.infer<typeof SessionEvent>;

export const EventsQuery = WaitQuery.extend({
  after: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(limits.pageSize).default(limits.pageSize),
  peek: z.stringbool().default(false).meta({
    description: "For a supervisor that will not hand outcomes on: they do not count as returned.",
  }),
});
export type EventsQuery = z.infer<typeof EventsQuery>;

export const Timeline = z.object({
  items: z.array(SessionEvent),
  after: z.number().int().meta({ description: "Pass this as `after` to read on." }),
  ended: z
    .boolean()
    .meta({ description: "The session has ended, no ask of it is open, and this page is its last." }),
  warnings: ListWarnings,
});
export type Timeline = z.infer<typeof Timeline>;

export const SessionQuery = PageQuery.extend({
  agentId: z.string().optional(),
  task: TaskId.optional(),
  activity: Activity.optional(),
});
export type SessionQuery = z.infer<typeof SessionQuery>;
