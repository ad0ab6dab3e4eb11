import { Hono } from "hono";
import { readAgent } from "../../actions/agents.ts";
import type { Web } from "../web.ts";
import { agentPage } from "./frame.tsx";

export const overviewRoutes = new Hono<Web>();

overviewRoutes.get("/:id", async (c) =>
  agentPage(c, await readAgent(c.var.context, c.req.param("id")), "", null),
);
