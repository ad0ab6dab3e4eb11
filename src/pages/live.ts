import { Hono } from "hono";
import { defineMiddleware } from "hono/handler";
import { Problem } from "../contract/errors.ts";
import { inboxSocket } from "../delivery/inbox.ts";
import { refreshes } from "../storage/capacity.ts";
import type { Web } from "./web.ts";

/**
 * How many refreshes may run at once. A page sends its count of refusals in `X-Refresh`, and each raises its
 * limit, so that the stalest pages go first.
 */
const limitAfter = (refusals: number) => Math.min(3 + (refusals || 0) / 2, 12);

/** Nobody is waiting for a page that refreshes itself, so it gives way to agents and to people, and tries later. */
export const fewRefreshesAtOnce = defineMiddleware<Web>(async (c, next) => {
  const refusals = c.req.header("X-Refresh");
  if (refusals === undefined) return next();
  if (refreshes.count >= limitAfter(Number(refusals))) return c.body(null, 429);
  const release = refreshes.hold();
  return next().finally(release);
});

export const liveRoutes = new Hono<Web>();

liveRoutes.get("/live", (c) => {
  if (c.req.header("Upgrade")?.toLowerCase() === "websocket") return inboxSocket(c.env);
  throw new Problem("not_found", "This address takes only a WebSocket.");
});
