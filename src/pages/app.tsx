import { Hono } from "hono";
import { signedIn } from "./access/browser-session.ts";
import { sameOrigin } from "./access/same-origin.ts";
import { setupRoutes } from "./access/setup.tsx";
import { signInRoutes } from "./access/sign-in.tsx";
import { agentRoutes } from "./agents/routes.ts";
import { reassignRoutes } from "./asks/reassign.tsx";
import { askRoutes } from "./asks/routes.tsx";
import { assetRoutes } from "./assets.ts";
import { emailLinkRoutes } from "./email-links.tsx";
import { embedRoutes } from "./embed/routes.tsx";
import { errorPage } from "./errors.tsx";
import { guestRoutes } from "./guest/routes.tsx";
import { inboxRoutes } from "./inbox/routes.tsx";
import { fewRefreshesAtOnce, liveRoutes } from "./live.ts";
import { onceOnly } from "./once.ts";
import { policyRoutes } from "./policy/routes.ts";
import { runRoutes } from "./runs/routes.ts";
import { sessionRoutes } from "./sessions/routes.ts";
import { settingsRoutes } from "./settings/routes.ts";
import { taskRoutes } from "./tasks/routes.ts";
import { terminalRoutes } from "./terminal/routes.ts";
import type { Web } from "./web.ts";

const FOR_ANYONE = ["/sign-in/*", "/sign-out", "/setup", "/embed/*", "/guest/*"];
const FOR_MEMBERS = [
  "/",
  "/live",
  "/inbox/*",
  "/asks/*",
  "/runs/*",
  "/sessions/*",
  "/tasks/*",
  "/agents/*",
  "/settings/*",
];
/** Cards and messages are left out: their actions store the key themselves. */
const ACTING_ONCE = ["/sign-in/*", "/setup", "/runs/*", "/tasks/*", "/agents/*", "/settings/*"];

export const pages = new Hono<Web>();

pages.onError(errorPage);
for (const path of FOR_MEMBERS) pages.use(path, fewRefreshesAtOnce);
for (const path of FOR_ANYONE) pages.use(path, sameOrigin);
for (const path of FOR_MEMBERS) pages.use(path, sameOrigin, signedIn);
for (const path of ACTING_ONCE) pages.use(path, onceOnly);

pages.route("/", assetRoutes);
pages.route("/", signInRoutes);
pages.route("/", setupRoutes);
pages.route("/", emailLinkRoutes);
// Before the agents', where /agents/calls would pass for an id.
pages.route("/", policyRoutes);
pages.route("/", agentRoutes);
pages.route("/", settingsRoutes);
pages.route("/", liveRoutes);
pages.route("/", inboxRoutes);
pages.route("/", askRoutes);
pages.route("/", reassignRoutes);
pages.route("/", runRoutes);
pages.route("/", sessionRoutes);
pages.route("/", terminalRoutes);
pages.route("/", taskRoutes);
pages.route("/", embedRoutes);
pages.route("/", guestRoutes);
