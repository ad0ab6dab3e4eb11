import type { Command } from "commander";
import { connectMember } from "../connection.ts";
import { examples, type JsonFlag, jsonOption, sessionId } from "../flags.ts";
import { runEntry } from "../runs.ts";
import { print, printJson } from "../terminal.ts";

export function registerStop(program: Command): void {
  program
    .command("stop")
    .description("end a run, and revoke any approval that it has not yet used")
    .argument("<session>", "the run's id or link", sessionId)
    .addOption(jsonOption())
    .addHelpText("after", examples("holdpoint runs", "holdpoint stop ses_…"))
    .action(async (id: string, { json }: JsonFlag) => {
      const session = await connectMember().sessions.end(id, { reason: "cancelled" });
      return json ? printJson(session) : print(runEntry(session, []));
    });
}
