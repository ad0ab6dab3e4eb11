import { and, asc, desc, eq, inArray, sql } from "drizzle-orm";
import { type DueResume, type TaskQuery, TaskStatus } from "../contract/task.ts";
import type { Page } from "../contract/values.ts";
import { type TaskRecord, viewResume } from "../rules/task/state.ts";
import { listOf, type Records } from "./database.ts";
import { listedColumns, pageOfRecords, withRecords } from "./large-rows.ts";
import { newestFirst, olderThan, positionOf } from "./paging.ts";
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

/** As the index `tasks_by_activity` spells it. */
const updatedAt = sql<number>`(record ->> '$.updatedAt')`;
/** Added to a blocked task's time, so that one number orders the list and serves as its cursor. */
const BLOCKED_LEAD = 1e15;

/** Each status has its own stretch of the index, so a page is merged from the head of each. */
export async function tasksByActivity(
  db: Records,
  { status, cursor, limit }: TaskQuery,
): Promise<Page<TaskRecord>> {
  const last = cursor ? positionOf(cursor) : null;
  const heads = await Promise.all(
    (status ? [status] : TaskStatus.options).map(async (each) => {
      const lead = each === "blocked" ? BLOCKED_LEAD : 0;
      const at = (last?.createdAt ?? 0) - lead;
      const after = last
        ? sql`${updatedAt} <= ${at} and (${updatedAt} < ${at} or ${tasks.id} < ${last.id})`
        : undefined;
      const rows = await db
        .select({ ...listedColumns(tasks), updatedAt })
        .from(tasks)
        .where(and(eq(tasks.status, each), after))
        .orderBy(desc(updatedAt), desc(tasks.id))
        .limit(limit + 1);
      return rows.map((row) => ({ ...row, createdAt: row.updatedAt + lead }));
    }),
  );
  // Ids are compared as SQLite does, by their bytes.
  const rows = heads
    .flat()
    .sort((a, b) => b.createdAt - a.createdAt || Buffer.compare(Buffer.from(b.id), Buffer.from(a.id)));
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
