import { Hono } from "hono";
import type { Web } from "../web.ts";
import { policyPath, STATISTICS_PATH } from "./frame.tsx";
import { jsonRoutes } from "./json.tsx";
import { pageRoutes } from "./page.tsx";
import { ruleRoutes } from "./rule.tsx";
import { statisticsRoutes } from "./statistics.tsx";

export const policyRoutes = new Hono<Web>();

policyRoutes.route(STATISTICS_PATH, statisticsRoutes);

for (const base of ["/agents/:id/policy", policyPath({ agent: null })])
  for (const routes of [pageRoutes, ruleRoutes, jsonRoutes]) policyRoutes.route(base, routes);
