import { Hono } from "hono";
import { commentOnTask, redactComment, runAgain, updateTask } from "../../actions/tasks.ts";
import { parse } from "../../contract/errors.ts";
import { CommentInput, TaskInput } from "../../contract/task.ts";
import { taskUrl } from "../../rules/links.ts";
import { describeMentions } from "../../rules/task/comments.ts";
import { keyOf, readForm } from "../form-data.ts";
import { accepted, sendText } from "../refused.tsx";
import { seeOther } from "../respond.tsx";
import type { Web } from "../web.ts";
import { taskList } from "./list.tsx";
import { taskPage } from "./page.tsx";

export const taskRoutes = new Hono<Web>();

taskRoutes.get("/tasks", taskList);
taskRoutes.get("/tasks/:id", (c) => taskPage(c, c.req.param("id")));

taskRoutes.post("/tasks/:id/comments", async (c) => {
  const id = c.req.param("id");
  const form = await readForm(c);
  const text = form.get("text") ?? "";
  return sendText(
    c,
    { text, path: taskUrl("", id) },
    async () => {
      const { value } = await commentOnTask(
        c.var.context,
        id,
        parse(CommentInput, { text }).text,
        keyOf(form),
      );
      return describeMentions(value);
    },
    (refused) => taskPage(c, id, refused),
  );
});

taskRoutes.post("/tasks/:id/run-again", async (c) => {
  const { id } = await runAgain(c.var.context, c.req.param("id"));
  return accepted(c, taskUrl("", id), "The run was offered again.");
});

taskRoutes.post("/tasks/:id/comments/:comment/redact", async (c) => {
  const { task } = await redactComment(c.var.context, c.req.param("id"), c.req.param("comment"));
  return accepted(c, taskUrl("", task));
});

taskRoutes.post("/tasks/:id/status", async (c) => {
  const input = parse(TaskInput, { status: (await readForm(c)).get("status") });
  const { id } = await updateTask(c.var.context, c.req.param("id"), input);
  return seeOther(c, taskUrl("", id));
});
