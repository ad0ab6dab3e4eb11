import { and, asc, eq, inArray, sql } from "drizzle-orm";
import type { DueResume, TaskQuery } from "../contract/task.ts";
import type { Page } from "../contract/values.ts";
import { type TaskRecord, viewResume } from "../rules/task/state.ts";
import { listOf, type Records } from "./database.ts";
import { listedColumns, pageOfRecords, withRecords } from "./large-rows.ts";
import { newestFirst, olderThan } from "./paging.ts";
import { tasks } from "./schema/records.ts";

const RESUMES_SHOWN = 50;

export async function pageOfTasks(
  db: Records,
  { status, cursor, limit }: TaskQuery,
): Promise<Page<TaskRecord>> {
  const rows = await db
    .select(listedColumns(tasks))
    .from(tasks)
    .where(and(status && eq(tasks.status, status), olderThan(tasks, cursor)))
    .orderBy(...newestFirst(tasks))
    .limit(limit + 1);
  return pageOfRecords(db, tasks, rows, limit);
}

/** The resumes of these agents, or with null of all, that could be claimed now, the oldest task first. */
export async function dueResumes(db: Records, agentIds: string[] | null): Promise<DueResume[]> {
  const hasOne = agentIds
    ? sql`exists (select 1 from json_each(${tasks.record}, '$.resumes') where ${inArray(sql`value ->> '$.agent.id'`, listOf(agentIds))})`
    : undefined;
  const rows = await db
    .select(listedColumns(tasks))
    .from(tasks)
    .where(and(sql`resumable = 1`, hasOne))
    .orderBy(asc(tasks.createdAt))
    .limit(RESUMES_SHOWN);
  return (await withRecords(db, tasks, rows)).flatMap(({ record }) =>
    record.resumes
      .filter(({ agent }) => agentIds?.includes(agent.id) ?? true)
      .map((resume) => ({ ...viewResume(resume), task: record.id })),
  );
}
