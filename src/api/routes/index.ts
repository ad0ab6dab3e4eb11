import type { Endpoint } from "../endpoint.ts";
import { agentRoutes } from "./agents.ts";
import { askRoutes } from "./asks.ts";
import { decidingRoutes } from "./deciding.ts";
import { embedRoutes } from "./embed.ts";
import { groupRoutes } from "./groups.ts";
import { guestRoutes } from "./guests.ts";
import { memberRoutes } from "./members.ts";
import { newsRoutes } from "./news.ts";
import { notificationRoutes } from "./notifications.ts";
import { passkeyRoutes } from "./passkeys.ts";
import { policyRoutes } from "./policy.ts";
import { policyEditingRoutes } from "./policy-editing.ts";
import { pushRoutes } from "./push.ts";
import { sessionRoutes } from "./sessions.ts";
import { slackRoutes } from "./slack.ts";
import { socketRoutes } from "./socket.ts";
import { taskRoutes } from "./tasks.ts";
import { telegramRoutes } from "./telegram.ts";
import { terminalRoutes } from "./terminal.ts";
import { webhookRoutes } from "./webhooks.ts";
import { workspaceRoutes } from "./workspace.ts";

export const endpoints: Endpoint[] = [
  ...askRoutes,
  ...decidingRoutes,
  ...groupRoutes,
  ...sessionRoutes,
  ...terminalRoutes,
  ...newsRoutes,
  ...socketRoutes,
  ...taskRoutes,
  ...agentRoutes,
  ...policyRoutes,
  ...policyEditingRoutes,
  ...memberRoutes,
  ...passkeyRoutes,
  ...embedRoutes,
  ...guestRoutes,
  ...webhookRoutes,
  ...notificationRoutes,
  ...pushRoutes,
  ...telegramRoutes,
  ...slackRoutes,
  ...workspaceRoutes,
];
