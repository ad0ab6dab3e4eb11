import { Hono } from "hono";
import { Problem } from "../contract/errors.ts";
import { inboxSocket } from "../delivery/inbox.ts";
import type { Web } from "./web.ts";

export const liveRoutes = new Hono<Web>();

liveRoutes.get("/live", (c) => {
  if (c.req.header("Upgrade")?.toLowerCase() === "websocket") return inboxSocket(c.env);
  throw new Problem("not_found", "This address takes only a WebSocket.");
});
