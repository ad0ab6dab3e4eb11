import { Hono } from "hono";
import type { Web } from "../web.ts";
import { connectRoutes } from "./connect.tsx";
import { listRoutes } from "./list.tsx";
import { overviewRoutes } from "./overview.tsx";
import { policyRoutes } from "./policy.tsx";
import { agentSettingsRoutes } from "./settings.tsx";

export const agentRoutes = new Hono<Web>();

for (const routes of [listRoutes, overviewRoutes, connectRoutes, policyRoutes, agentSettingsRoutes])
  agentRoutes.route("/agents", routes);
