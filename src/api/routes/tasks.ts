import {
  commentOnTask,
  listActivity,
  listResumes,
  listTasks,
  readBrief,
  readDecisions,
  readTask,
  redactComment,
  requestRun,
  runAgain,
  updateTask,
} from "../../actions/tasks.ts";
import { AuditEvent } from "../../contract/audit.ts";
import {
  Comment,
  CommentInput,
  DueResume,
  RunInput,
  Task,
  TaskInput,
  TaskQuery,
} from "../../contract/task.ts";
import { PageQuery, pageOf, WaitQuery } from "../../contract/values.ts";
import { created, endpoint } from "../endpoint.ts";

const everyone = "every member and agent.";
const MARKDOWN = "text/markdown";

function markdown(text: string): Response {
  return new Response(text, {
    headers: { "Content-Type": `${MARKDOWN}; charset=utf-8`, "Cache-Control": "no-store" },
  });
}

export const taskRoutes = [
  endpoint(
    {
      id: "listTasks",
      method: "get",
      path: "/v1/tasks",
      summary: "List tasks",
      access: everyone,
      query: TaskQuery,
      reply: pageOf(Task),
    },
    (context, { query }) => listTasks(context, query),
  ),
  endpoint(
    {
      id: "getTask",
      method: "get",
      path: "/v1/tasks/{id}",
      summary: "Read a task",
      access: everyone,
      reply: Task,
    },
    (context, { params }) => readTask(context, params.id),
  ),
  endpoint(
    {
      id: "updateTask",
      method: "put",
      path: "/v1/tasks/{id}",
      summary: "Describe, close or reopen a task",
      access: "a member (`answer`), or an agent, which can only describe and complete.",
      body: TaskInput,
      reply: Task,
    },
    (context, { params, body }) => updateTask(context, params.id, body),
  ),
  endpoint(
    {
      id: "getTaskDecisions",
      method: "get",
      path: "/v1/tasks/{id}/decisions.md",
      summary: "Every question and answer",
      access: everyone,
      reply: MARKDOWN,
    },
    async (context, { params }) => markdown(await readDecisions(context, params.id)),
  ),
  endpoint(
    {
      id: "getTaskBrief",
      method: "get",
      path: "/v1/tasks/{id}/brief.md",
      summary: "The brief that a run would get now",
      access: everyone,
      reply: MARKDOWN,
    },
    async (context, { params }) => markdown(await readBrief(context, params.id)),
  ),
  endpoint(
    {
      id: "listTaskActivity",
      method: "get",
      path: "/v1/tasks/{id}/activity",
      summary: "Comments, and each ask raised and resolved",
      access: everyone,
      query: PageQuery,
      reply: pageOf(AuditEvent),
    },
    (context, { params, query }) => listActivity(context, params.id, query),
  ),
  endpoint(
    {
      id: "createComment",
      method: "post",
      path: "/v1/tasks/{id}/comments",
      summary: "Comment, and mention running agents",
      access: "a member (`answer`), or an agent.",
      body: CommentInput,
      idempotent: true,
      statuses: [201, 200],
      reply: Comment,
    },
    async (context, { params, body, key }) =>
      created(await commentOnTask(context, params.id, body.text, key)),
  ),
  endpoint(
    {
      id: "redactComment",
      method: "post",
      path: "/v1/tasks/{id}/comments/{commentId}/redact",
      summary: "Erase a comment's text from every store",
      access: "an admin (`admin`).",
      reply: Comment,
    },
    (context, { params }) => redactComment(context, params.id, params.commentId),
  ),
  endpoint(
    {
      id: "requestRun",
      method: "post",
      path: "/v1/tasks/{id}/runs",
      summary: "Ask for a run of an agent",
      access: "an entitled member (`approve`).",
      body: RunInput,
      idempotent: true,
      statuses: [201, 200],
      reply: DueResume,
    },
    async (context, { params, body, key }) => created(await requestRun(context, params.id, body, key)),
  ),
  endpoint(
    {
      id: "runAgain",
      method: "post",
      path: "/v1/tasks/{id}/run-again",
      summary: "Announce again a resume that no run took up",
      access: "an entitled member (`answer`).",
      reply: Task,
    },
    (context, { params }) => runAgain(context, params.id),
  ),
  endpoint(
    {
      id: "listResumes",
      method: "get",
      path: "/v1/resumes",
      summary: "List one's own resumes, or wait for one",
      access: "an agent.",
      query: WaitQuery,
      reply: pageOf(DueResume),
    },
    (context, { query }) => listResumes(context, query.wait),
  ),
];
