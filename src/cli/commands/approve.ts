import type { Command } from "commander";
import { approval, type RememberFlags, withRemember } from "../answering/remember.ts";
import { type SendFlags, sendDecision, withSendOptions } from "../answering/send.ts";
import { connectMember } from "../connection.ts";
import { askId, examples, jsonOption } from "../flags.ts";

const VERDICTS = [
  ["approve", "let a tool call run; this needs a token with the approve scope", "Only on staging"],
  ["reject", "refuse a tool call; this needs a token with the approve scope", "Use a soft delete instead"],
] as const;

export function registerApproveAndReject(program: Command): void {
  for (const [action, description, comment] of VERDICTS) {
    const command = withSendOptions(program.command(action));
    (action === "approve" ? withRemember(command) : command)
      .description(description)
      .argument("<id>", "the approval's id or link", askId)
      .option("--comment <text>", "a comment for the model")
      .option("--key <key>", "the idempotency key, to retry a decision whose reply was lost")
      .addOption(jsonOption())
      .addHelpText("after", examples("holdpoint show ID", `holdpoint ${action} ID --comment "${comment}"`))
      .action((id: string, flags: SendFlags & RememberFlags) =>
        sendDecision(connectMember(), id, action === "approve" ? approval(flags) : { action }, flags),
      );
  }
}
