import type { Command } from "commander";
import { connectMember } from "../connection.ts";
import { examples, type JsonFlag, jsonOption, sessionId } from "../flags.ts";
import { print, printJson } from "../terminal.ts";

export function registerSteer(program: Command): void {
  program
    .command("steer")
    .description("tell a run what to do instead; this closes its open questions and approvals")
    .argument("<session>", "the run's id or link", sessionId)
    .argument("<text>", "your message")
    .option("--send-only", "close nothing, and revoke no approval")
    .option("--key <key>", "the idempotency key, to retry a message whose reply was lost")
    .addOption(jsonOption())
    .addHelpText("after", examples('holdpoint steer ses_… "Use the staging database"'))
    .action(async (id: string, text: string, flags: JsonFlag & { sendOnly?: boolean; key?: string }) => {
      const { sessions } = connectMember();
      const event = await sessions[flags.sendOnly ? "message" : "steer"](id, text, { key: flags.key });
      const { cancelled } = event.data;
      if (flags.json) return printJson(event);
      return print(cancelled.length > 0 ? `Sent. It closed ${cancelled.join(", ")}.` : "Sent.");
    });
}
