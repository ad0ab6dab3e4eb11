import type { Command } from "commander";
import { everyItem, type StandingApproval } from "../../client/index.ts";
import { connectMember } from "../connection.ts";
import { examples, type JsonFlag, jsonOption } from "../flags.ts";
import { oneLine, print, printJson, progress } from "../terminal.ts";

function entry({ id, agent, by, label, uses, sessionId, expiresAt }: StandingApproval): string {
  const until = sessionId ? `in ${sessionId}` : `until ${expiresAt ?? "revoked"}`;
  const facts = [agent.name, `by ${by.name}`, `${uses} ${uses === 1 ? "use" : "uses"}`, until];
  return `${id}  ${oneLine(facts.join(" · "))}\n  ${oneLine(label)}`;
}

export function registerStanding(program: Command): void {
  const standing = program
    .command("standing")
    .description("list or revoke standing approvals")
    .addHelpText("after", examples("holdpoint standing --agent builder", "holdpoint standing revoke ID"));
  standing
    .command("list", { isDefault: true })
    .description("list those in force, newest first")
    .option("--agent <agent>", "only this agent's, by name or id")
    .addOption(jsonOption())
    .action(async ({ agent, json }: JsonFlag & { agent?: string }) => {
      const { standingApprovals } = connectMember();
      const items: StandingApproval[] = [];
      for await (const item of everyItem((cursor) => standingApprovals.list({ cursor })))
        if (agent === undefined || agent === item.agent.id || agent === item.agent.name) items.push(item);
      if (json) await printJson({ items, next: null });
      else if (items.length > 0) await print(items.map(entry).join("\n"));
      else progress("No standing approval is in force.");
    });
  standing
    .command("revoke")
    .description("revoke one, so that its calls are asked again")
    .argument("<id>", "its id")
    .addOption(jsonOption())
    .action(async (id: string, { json }: JsonFlag) => {
      const revoked = await connectMember().standingApprovals.revoke(id);
      await (json ? printJson(revoked) : print(`Revoked: ${oneLine(revoked.label)}`));
    });
}
