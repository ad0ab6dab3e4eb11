import {
  addHook,
  addMcpServer,
  BRIEF_SECONDS,
  type Connector,
  type Hook,
  json,
  type Plan,
  shellCommand,
} from "../entries.ts";

/** Claude Code waits this long for the hook before it quits. */
const PARTING_SECONDS = 5;
const BRIEF = [
  "SessionStart",
  "UserPromptSubmit",
  "PostToolUse",
  "PostToolUseFailure",
  "StopFailure",
  "Notification",
];

export const hooks = ({ timeout }: Plan): Hook[] => [
  { event: "PreToolUse", matcher: "AskUserQuestion", timeout },
  { event: "PermissionRequest", timeout },
  { event: "Stop", timeout, flag: "--follow-up" },
  ...BRIEF.map((event) => ({ event, timeout: BRIEF_SECONDS })),
  { event: "Interrupt", timeout: PARTING_SECONDS },
  { event: "SessionEnd", timeout: PARTING_SECONDS },
];

export const claude: Connector = {
  next: "Restart Claude Code here, and accept the holdpoint MCP server when it asks.",
  hasHooks: true,
  files: (plan) => [
    json(".claude/settings.json", (document) => {
      for (const hook of hooks(plan)) addHook(document, shellCommand(plan), "claude", hook);
      // Otherwise each question through MCP would first need an approval of its own.
      const allowed = (document.read(["permissions", "allow"], "array") ?? []) as unknown[];
      if (!allowed.includes("mcp__holdpoint")) document.set(["permissions", "allow", -1], "mcp__holdpoint");
    }),
    json(".mcp.json", (document) => addMcpServer(document, plan)),
  ],
};
