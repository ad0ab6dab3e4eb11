import {
  addHook,
  addMcpServer,
  BRIEF_SECONDS,
  type Connector,
  type Hook,
  json,
  type Plan,
  powerShellCommand,
} from "../entries.ts";

/** No event says that it is about to prompt, so these are the tools that it prompts for by default. */
const PROMPTED =
  "^(run_shell_command|write_file|replace|web_fetch|activate_skill|ask_user|mcp_(?!holdpoint_).+)$";
/** Its timeouts are in milliseconds, and Node's timers hold no more than this many seconds. */
const LONGEST_SECONDS = 2_147_483;
const BRIEF = ["SessionStart", "BeforeAgent", "AfterTool", "Notification", "SessionEnd"];

export function hooks(plan: Plan): Hook[] {
  const timeout = Math.min(plan.timeout, LONGEST_SECONDS);
  const all: Hook[] = [
    { event: "BeforeTool", matcher: PROMPTED, timeout },
    { event: "AfterAgent", timeout, flag: "--follow-up" },
    ...BRIEF.map((event) => ({ event, timeout: BRIEF_SECONDS })),
  ];
  return all.map((hook) => ({ ...hook, unitsPerSecond: 1000 }));
}

export const gemini: Connector = {
  next:
    "Restart Gemini CLI here, and trust the folder when it asks. No hook can answer its own prompts, so before " +
    "you leave, start it as `gemini --yolo`: commands and edits then wait for Holdpoint alone, while away is on.",
  hasHooks: true,
  files: (plan) => [
    json(
      ".gemini/settings.json",
      (document) => {
        for (const hook of hooks(plan)) addHook(document, powerShellCommand(plan), "gemini", hook);
        addMcpServer(document, plan);
        // Otherwise each question through MCP would first need an approval of its own.
        document.set(["mcpServers", "holdpoint", "trust"], true);
      },
      true,
    ),
  ],
};
