import { Hono } from "hono";
import { endSession } from "../../actions/sessions.ts";
import { requestRun } from "../../actions/tasks.ts";
import { parse } from "../../contract/errors.ts";
import { RunInput } from "../../contract/task.ts";
import { taskUrl } from "../../rules/links.ts";
import { keyOf, readForm } from "../form-data.ts";
import { accepted, sendText } from "../refused.tsx";
import type { Web } from "../web.ts";
import { runsPage } from "./page.tsx";

export const runRoutes = new Hono<Web>();

runRoutes.get("/runs", (c) => runsPage(c));

runRoutes.post("/runs", async (c) => {
  const form = await readForm(c);
  const [agentId, task] = [form.get("agentId") ?? "", form.get("task")?.trim() ?? ""];
  const text = form.get("text") ?? "";
  const start = async () => {
    const input = parse(RunInput, { agentId, text: text.trim() ? text : undefined });
    const { value } = await requestRun(c.var.context, task, input, keyOf(form));
    return `You asked for a run of ${value.agent.name}. Until it starts, it is under "Due to start".`;
  };
  return sendText(c, { text, path: taskUrl("", task) }, start, (refused) =>
    runsPage(c, { ...refused, agentId, task }),
  );
});

runRoutes.post("/runs/:id/stop", async (c) => {
  const { id } = await endSession(c.var.context, c.req.param("id"), { reason: "cancelled" });
  return accepted(c, `/sessions/${id}`);
});
