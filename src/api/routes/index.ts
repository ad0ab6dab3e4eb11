import type { Endpoint } from "../endpoint.ts";
import { agentRoutes } from "./agents.ts";
import { askRoutes } from "./asks.ts";
import { memberRoutes } from "./members.ts";
import { sessionRoutes } from "./sessions.ts";
import { taskRoutes } from "./tasks.ts";
import { workspaceRoutes } from "./workspace.ts";

export const endpoints: Endpoint[] = [
  ...askRoutes,
  ...sessionRoutes,
  ...taskRoutes,
  ...agentRoutes,
  ...memberRoutes,
  ...workspaceRoutes,
];
