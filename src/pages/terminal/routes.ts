import { Hono } from "hono";
import { joinTerminal, readTerminal } from "../../actions/terminal.ts";
import type { Web } from "../web.ts";

export const terminalRoutes = new Hono<Web>();

// A browser cannot see why a socket was refused, so the script asks the same address for the status.
terminalRoutes.get("/sessions/:id/terminal", async (c) => {
  const id = c.req.param("id");
  if (c.req.header("Upgrade")?.toLowerCase() === "websocket")
    return joinTerminal(c.var.context, id, { watchOnly: false });
  return c.json(await readTerminal(c.var.context, id), 200, { "Cache-Control": "no-store" });
});
