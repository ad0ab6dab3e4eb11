import { Hono } from "hono";
import type { Web } from "../web.ts";
import { accountRoutes } from "./account.tsx";
import { auditRoutes } from "./audit.tsx";
import { groupRoutes } from "./groups.tsx";
import { healthRoutes } from "./health.tsx";
import { memberRoutes } from "./member.tsx";
import { membersRoutes } from "./members.tsx";
import { notificationRoutes } from "./notifications.tsx";
import { passkeyRoutes } from "./passkey-routes.ts";
import { slackRoutes } from "./slack.tsx";
import { webhookRoutes } from "./webhook.tsx";
import { webhooksRoutes } from "./webhooks.tsx";
import { workspaceRoutes } from "./workspace.tsx";

export const settingsRoutes = new Hono<Web>();

settingsRoutes.route("/", passkeyRoutes);

for (const routes of [
  accountRoutes,
  notificationRoutes,
  slackRoutes,
  webhooksRoutes,
  webhookRoutes,
  membersRoutes,
  memberRoutes,
  groupRoutes,
  workspaceRoutes,
  auditRoutes,
  healthRoutes,
])
  settingsRoutes.route("/settings", routes);
