import type { Command } from "commander";
import { withoutEscapes } from "../../rules/markers.ts";
import { connectAgent } from "../connection.ts";
import { UsageError } from "../exit.ts";
import { readText } from "../files.ts";
import { examples, type JsonFlag, jsonOption } from "../flags.ts";
import { print, printJson } from "../terminal.ts";

interface Flags extends JsonFlag {
  fromFile?: string;
  session?: string;
  task?: string;
  key?: string;
}

export function registerNote(program: Command): void {
  program
    .command("note")
    .description("tell people something without waiting; it replaces the agent's last note")
    .argument("[text]", "Markdown, or - to read standard input")
    .option("--from-file <file>", "read the text from a file")
    .option("--session <name>", "the session (default: HOLDPOINT_SESSION)")
    .option("--task <id>", "the task (default: HOLDPOINT_TASK)")
    .option("--key <key>", "the idempotency key")
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples('holdpoint note "Migrated 3 of 5 tables"', "git log -3 --oneline | holdpoint note -"),
    )
    .action(async (given: string | undefined, { fromFile, session, task, key, json }: Flags) => {
      if ((given === undefined) === (fromFile === undefined)) {
        throw new UsageError(
          "Give the note in one way: as text, with --from-file, or as - for standard input.",
        );
      }
      const client = connectAgent();
      const text = given === undefined || given === "-" ? await readText(fromFile ?? "-") : given;
      const note = await client.note(
        { text: withoutEscapes(text).replace(/\r\n?/g, "\n").trimEnd(), session, task },
        { key },
      );
      await (json ? printJson(note) : print(note.id));
    });
}
