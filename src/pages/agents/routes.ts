import { Hono } from "hono";
import type { Web } from "../web.ts";
import { connectRoutes } from "./connect.tsx";
import { listRoutes } from "./list.tsx";
import { overviewRoutes } from "./overview.tsx";
import { agentSettingsRoutes } from "./settings.tsx";
import { STANDING_PATH, standingRoutes } from "./standing.tsx";

export const agentRoutes = new Hono<Web>();

// First, or its path would be read as an agent's id.
agentRoutes.route(STANDING_PATH, standingRoutes);
for (const routes of [listRoutes, overviewRoutes, connectRoutes, agentSettingsRoutes])
  agentRoutes.route("/agents", routes);
