import type { Command } from "commander";
import { examples } from "../flags.ts";

export function registerMcp(program: Command): void {
  program
    .command("mcp")
    .description("serve Holdpoint's MCP tools on standard input and output; an MCP client runs this")
    .option("--json", "accepted, since its output is JSON already")
    .addHelpText(
      "after",
      examples('{"mcpServers": {"holdpoint": {"command": "holdpoint", "args": ["mcp"]}}}'),
    )
    .action(async () => {
      const { Bridge } = await import("../bridge/bridge.ts");
      await new Bridge().serve();
    });
}
