import { z } from "zod";
import { limits } from "./limits.ts";
import { Author, bytes, chars, Door, Named, PageQuery, PersonText, Time } from "./values.ts";

export const TaskStatus = z.enum(["open", "blocked", "completed", "cancelled"]);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const Resume = z
  .object({
    id: z.string(),
    agent: Named,
    stage: z.string().nullable(),
    branch: z.string().nullable(),
    asks: z.array(z.string()),
  })
  .meta({ id: "Resume" });
export type Resume = z.infer<typeof Resume>;

/** An unclaimed resume on a task that nothing blocks. */
export const DueResume = Resume.extend({ task: z.string() }).meta({ id: "DueResume" });
export type DueResume = z.infer<typeof DueResume>;

export const Stage = z.object({
  agentId: z.string(),
  name: z.string(),
  sessionId: z.string(),
  startedAt: Time,
  endReason: z.string().nullable().meta({ description: "Null while it runs." }),
});
export type Stage = z.infer<typeof Stage>;

export const RunFailure = z
  .object({
    sessionId: z.string(),
    agent: Named,
    stage: z.string().nullable(),
    at: Time,
    reason: z.string(),
    output: z.string().nullable().meta({ description: "The end of its output, with credentials masked." }),
  })
  .meta({ id: "RunFailure" });
export type RunFailure = z.infer<typeof RunFailure>;

export const Task = z
  .object({
    id: z.string(),
    url: z.string(),
    version: z.number().int(),
    title: z.string().nullable(),
    description: z.string().nullable(),
    status: TaskStatus,
    blockedBy: z.array(z.string()),
    resumes: z.array(Resume),
    stalled: z.array(Named).meta({
      description:
        "Agents whose resumed runs never confirmed their answers. `run-again` offers their answers once more.",
    }),
    stages: z.array(Stage).meta({ description: "The newest run of each stage, oldest first." }),
    failures: z.array(RunFailure).optional().meta({
      description:
        "The failed runs that no later run has followed, newest first. Only when one task is read, and it has some.",
    }),
    createdAt: Time,
    updatedAt: Time,
  })
  .meta({ id: "Task" });
export type Task = z.infer<typeof Task>;

export const TaskInput = z.strictObject({
  title: chars(limits.titleChars).nullish(),
  description: bytes(limits.contextBytes).nullish(),
  status: z.enum(["open", "completed", "cancelled"]).optional(),
});
export type TaskInput = z.infer<typeof TaskInput>;

export const RunInput = z.strictObject({
  agentId: z.string(),
  text: PersonText.nullish().meta({ description: "Goes into the brief, as the member's words." }),
});
export type RunInput = z.infer<typeof RunInput>;

export const Listeners = z
  .object({
    revoked: z.boolean().meta({ description: "The agent has been revoked, and cannot run." }),
    worker: z.boolean().meta({ description: "One is waiting for a resume, or was in the last 10 seconds." }),
    webhook: z.boolean().meta({ description: "One that is not paused is sent its `task.resume` events." }),
  })
  .meta({ id: "Listeners", description: "Who would take up a run of an agent." });
export type Listeners = z.infer<typeof Listeners>;

export const TaskQuery = PageQuery.extend({ status: TaskStatus.optional() });
export type TaskQuery = z.infer<typeof TaskQuery>;

export const CommentInput = z.strictObject({ text: PersonText });

export const Comment = z
  .object({
    id: z.string(),
    task: z.string(),
    text: z.string(),
    by: Author,
    via: Door,
    at: Time,
    mentions: z.array(Named).meta({ description: "The agents whose running sessions were told." }),
    notReached: z
      .array(z.object({ name: z.string(), reason: z.enum(["not_entitled", "under_review", "not_running"]) }))
      .meta({ description: "The names that it mentions and that were not told." }),
  })
  .meta({ id: "Comment" });
export type Comment = z.infer<typeof Comment>;
