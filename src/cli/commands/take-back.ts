import type { Command } from "commander";
import type { Member } from "../../client/index.ts";
import { limits } from "../../contract/limits.ts";
import { connectMember } from "../connection.ts";
import { UsageError } from "../exit.ts";
import { askId, examples, type JsonFlag, jsonOption, wholeNumberUpTo } from "../flags.ts";
import { print, printJson } from "../terminal.ts";

export function registerTakeBack(program: Command): void {
  program
    .command("undo")
    .description("take back your decision, while its --undo-seconds last")
    .argument("<id>", "the ask's id or link", askId)
    .addOption(jsonOption())
    .addHelpText("after", examples("holdpoint approve ID --undo-seconds 20", "holdpoint undo ID"))
    .action(async (id: string, { json }: JsonFlag) => {
      const ask = await connectMember().asks.undo(id);
      const said = ask.undone ? "Undone: the agent never learns of it." : "No decision was waiting.";
      await (json ? printJson(ask) : print(`${said} The ask is open.`));
    });

  program
    .command("undo-time")
    .description("show or set how long the pages let you undo a decision")
    .argument(
      "[seconds]",
      "0 turns it off; setting it needs the admin scope",
      wholeNumberUpTo(limits.undoSeconds),
    )
    .addHelpText("after", examples("holdpoint undo-time", "holdpoint undo-time 10"))
    .action(async (undoSeconds: number | undefined) => {
      const client = connectMember();
      const me = await client.me();
      if (me.type !== "member") throw new UsageError("This needs a member's token, not an agent's key.");
      const member =
        undoSeconds === undefined
          ? me.member
          : await client.request<Member>("PATCH", `/v1/members/${me.member.id}`, { body: { undoSeconds } });
      await print(
        member.undoSeconds > 0 ? `The pages give you ${member.undoSeconds} s to undo.` : "Undo is off.",
      );
    });

  program
    .command("revoke")
    .description("take back an approval that the agent has not yet claimed")
    .argument("<id>", "the approval's id or link", askId)
    .addOption(jsonOption())
    .addHelpText("after", examples("holdpoint revoke ID"))
    .action(async (id: string, { json }: JsonFlag) => {
      const ask = await connectMember().asks.revoke(id);
      await (json
        ? printJson(ask)
        : print("Taken back before the agent claimed it, so the call may not run."));
    });
}
