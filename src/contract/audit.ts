import { z } from "zod";
import { AnyJson, Author, Door, PageQuery, TaskId, Time } from "./values.ts";

export const AuditEvent = z
  .object({
    id: z.string(),
    type: z.string().meta({ examples: ["ask.settled", "member.removed"] }),
    at: Time,
    by: Author.nullable(),
    via: Door.nullable(),
    subject: z.string().meta({ description: "The id of what was acted on." }),
    agentId: z.string().nullable(),
    task: z.string().nullable(),
    data: z
      .record(z.string(), AnyJson)
      .meta({ description: "Never the content of an ask or an answer, but for a tool's name." }),
  })
  .meta({ id: "AuditEvent" });
export type AuditEvent = z.infer<typeof AuditEvent>;

export const AuditFilter = z.object({
  type: z.string().optional(),
  actorId: z.string().optional(),
  subject: z.string().optional(),
  agentId: z.string().optional(),
  tool: z.string().optional().meta({ description: "A tool's exact name." }),
  task: TaskId.optional(),
  since: z.iso.datetime({ offset: true }).or(z.iso.date()).optional(),
  until: z.iso.datetime({ offset: true }).or(z.iso.date()).optional(),
});
export type AuditFilter = z.infer<typeof AuditFilter>;

export const AuditQuery = PageQuery.extend(AuditFilter.shape);
export type AuditQuery = z.infer<typeof AuditQuery>;
