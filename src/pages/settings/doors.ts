import type { Door } from "../../contract/values.ts";

export const DOORS: Record<Door, { label: string; hint: string }> = {
  web: { label: "Web", hint: "These pages, and embedded ones." },
  api: { label: "API", hint: "The command line, the SDK and your own programs." },
  mcp: { label: "MCP", hint: "A parent agent answering through its tools." },
  telegram: { label: "Telegram", hint: "Paired chats." },
  slack: { label: "Slack", hint: "Paired accounts." },
};
