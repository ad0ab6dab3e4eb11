import { defineMiddleware } from "hono/handler";
import { inboxOf } from "../delivery/inbox.ts";
import { fingerprint } from "../rules/ids.ts";
import { readForm } from "./form-data.ts";
import type { Web } from "./web.ts";

const DONE = [204, 302, 303];

/**
 * Acts once on a form that is posted twice with the same `key`. A browser drops the reply to the first of two
 * submits, so the second gets that same reply, with the cookie that signs in or carries a new secret.
 */
export const onceOnly = defineMiddleware<Web>(async (c, next) => {
  const isForm = c.req.method === "POST" && c.req.header("Content-Type")?.includes("x-www-form-urlencoded");
  const form = isForm ? await readForm(c) : null;
  if (!form?.get("key")) return next();
  const id = fingerprint(JSON.stringify([c.var.context?.actor.id, c.req.path, form.toString()]), 32);
  const inbox = inboxOf(c.env);
  const earlier = await inbox.beginForm(id);
  if (earlier) return new Response(null, earlier);
  const acting = next().then(() => {
    const { status, headers } = c.res;
    // The form has acted, so its reply goes out even if it cannot be remembered.
    return inbox
      .finishForm(id, DONE.includes(status) ? { status, headers: [...headers] } : null)
      .catch(() => {});
  });
  // The browser hangs up on this request when it sends the second, which would otherwise cancel it half done.
  c.executionCtx.waitUntil(acting);
  await acting;
});
