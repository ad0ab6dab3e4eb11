import { Hono } from "hono";
import { defineMiddleware } from "hono/handler";
import { bearerContext } from "../../actions/context.ts";
import { watchSession } from "../../actions/embed.ts";
import { allowedOrigins } from "../../actions/workspace.ts";
import { parse } from "../../contract/errors.ts";
import { WaitQuery } from "../../contract/values.ts";
import { notFound, reachesSession } from "../../rules/access.ts";
import { revisionOf } from "../../rules/session/state.ts";
import { askRoutes } from "../asks/routes.tsx";
import { fragment } from "../respond.tsx";
import { sessionPage } from "../sessions/page.tsx";
import { sessionRoutes } from "../sessions/routes.ts";
import { visitFrom, type Web } from "../web.ts";
import { Shell } from "./shell.tsx";

const BASE = "/embed/:session";

/** Takes the link's secret from a header, and never a cookie: a signed-in browser gets no more in a frame. */
const byEmbedLink = defineMiddleware<Web>(async (c, next) => {
  const sessionId = c.req.param("session") ?? "";
  const base = `/embed/${encodeURIComponent(sessionId)}`;
  const authorization = c.req.header("Authorization");
  if (!authorization && c.req.method !== "POST") {
    c.set("frame", { base, ancestors: await allowedOrigins(c.env) });
    return fragment(c, <Shell />);
  }
  const context = await bearerContext(visitFrom(c), authorization, ["embed"]);
  c.set("frame", { base, ancestors: context.settings.embedOrigins });
  if (!reachesSession(context.actor, sessionId)) throw notFound("session");
  c.set("context", context);
  return next();
});

export const embedRoutes = new Hono<Web>();

embedRoutes.use(`${BASE}/*`, byEmbedLink);

embedRoutes.get(BASE, (c) => sessionPage(c, c.req.param("session")));

// In place of the app's socket, which reports every change in the workspace and would outlast the link.
embedRoutes.get(`${BASE}/changes`, async (c) => {
  const { wait } = parse(WaitQuery, c.req.query());
  const session = await watchSession(c.var.context, c.req.param("session"), c.req.query("seen"), wait);
  const { lastSeq, status, waitingOn } = session;
  return c.json({ revision: revisionOf(session), lastSeq, status, waitingOn }, 200, {
    "Cache-Control": "no-store",
  });
});

embedRoutes.route(BASE, sessionRoutes);
embedRoutes.route(BASE, askRoutes);
