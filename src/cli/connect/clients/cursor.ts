import { addMcpServer, type Connector, json } from "../entries.ts";

export const cursor: Connector = {
  next: "Restart Cursor here, and turn on the holdpoint MCP server in its settings.",
  hasHooks: false,
  files: (plan) => [json(".cursor/mcp.json", (document) => addMcpServer(document, plan), true)],
};
