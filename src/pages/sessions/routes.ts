import { Hono } from "hono";
import { messageSession } from "../../actions/sessions.ts";
import { parse } from "../../contract/errors.ts";
import { MessageInput } from "../../contract/session.ts";
import { keyOf, readForm } from "../form-data.ts";
import { sendText } from "../refused.tsx";
import type { Web } from "../web.ts";
import { sessionPage } from "./page.tsx";

export const sessionRoutes = new Hono<Web>();

sessionRoutes.get("/sessions/:id", (c) => sessionPage(c, c.req.param("id")));

sessionRoutes.post("/sessions/:id/messages", async (c) => {
  const id = c.req.param("id");
  const form = await readForm(c);
  const steer = form.get("steer") === "true";
  const input = { text: form.get("text") ?? "", steer, ...(steer && { asks: form.getAll("asks") }) };
  return sendText(
    c,
    { text: input.text, path: `${c.var.frame?.base ?? ""}/sessions/${id}` },
    async () => {
      await messageSession(c.var.context, id, parse(MessageInput, input), keyOf(form));
      return "Sent.";
    },
    (refused) => sessionPage(c, id, refused),
  );
});
