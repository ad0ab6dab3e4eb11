import type { Command } from "commander";
import { duration, examples } from "../flags.ts";
import type { GateFlags } from "../gate/approvals.ts";

const EXAMPLES = examples(
  "holdpoint gate -- npx -y @modelcontextprotocol/server-filesystem ~/notes",
  "holdpoint gate --name db --expires-in 30m -- ./postgres-mcp",
);

export function registerGate(program: Command): void {
  program
    .command("gate")
    .description("put the tool policy and a person in front of a stdio MCP server; an MCP client runs this")
    .usage("[options] -- <command...>")
    .passThroughOptions()
    .argument("<command...>", "the server")
    .option("--name <name>", "show its tools to the policy and to people as mcp__NAME__TOOL")
    .option("--expires-in <time>", "refuse a call that nobody has decided after this long", duration)
    .option("--no-edit", "let nobody change a call's arguments")
    .option("--json", "accepted, since its output is JSON already")
    .addHelpText("after", EXAMPLES)
    .action(async (command: string[], flags: GateFlags) => {
      const { runGate } = await import("../gate/process.ts");
      process.exitCode = await runGate(command, flags);
    });
}
