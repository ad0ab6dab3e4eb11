import type { Command } from "commander";
import type { Filters } from "../answering/search.ts";
import { connectMember } from "../connection.ts";
import { examples, type JsonFlag, jsonOption } from "../flags.ts";
import { printAsks, withFilters } from "./list.ts";

const KEYS = `
At the prompt:
  2          choose; 1,3 chooses several, and "2: text" adds a remark
  o          Other: answer in your own words
  s          skip, if the ask allows that
  (blank)    choose nothing, and leave the ask for later
  q          quit`;

export function registerInbox(program: Command): void {
  withFilters(program.command("inbox"))
    .description("answer what is waiting, one ask at a time; when piped it only lists")
    .addOption(jsonOption())
    .addHelpText("after", `${KEYS}\n${examples("holdpoint inbox", "holdpoint inbox --task PROJ-123")}`)
    .action(async (flags: Filters & JsonFlag) => {
      const client = connectMember();
      if (flags.json || !process.stdin.isTTY || !process.stdout.isTTY) return printAsks(client, flags);
      const { workThroughInbox } = await import("../answering/inbox.ts");
      return workThroughInbox(client, flags);
    });
}
