import { createWriteStream, renameSync, rmSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import type { Holdpoint } from "../../client/index.ts";
import { limits } from "../../contract/limits.ts";
import { connectMember } from "../connection.ts";
import { examples } from "../flags.ts";
import { progress, safeJson } from "../terminal.ts";

export function registerExport(program: Command): void {
  program
    .command("export")
    .description("write every record as JSON Lines; this is for admins")
    .option("--output <file>", "write to this file, which appears only once it is whole")
    .option("--json", "it is JSON Lines either way")
    .addHelpText("after", examples("holdpoint export --output holdpoint.jsonl", "holdpoint export | jq -c ."))
    .action(async ({ output }: { output?: string }) => {
      const records = recordLines(connectMember());
      if (output === undefined)
        return pipeline(process.stdout.isTTY ? forTerminal(records) : records, process.stdout);
      const draft = `${output}.${process.pid}.tmp`;
      try {
        await pipeline(records, createWriteStream(draft, { mode: 0o600 }));
        renameSync(draft, output);
      } finally {
        rmSync(draft, { force: true });
      }
      progress(`Wrote ${output}`);
    });
}

/** Every line of the export. Each part is read whole before it is written, so one that fails can be retried. */
async function* recordLines(client: Holdpoint): AsyncGenerator<string> {
  let cursor: string | undefined;
  do {
    const query = { limit: limits.pageSize, cursor };
    const lines = (await client.request<string>("GET", "/v1/export", { query, as: "text" })).split("\n");
    // What follows the last line break is nothing, or a line that was cut short.
    lines.pop();
    const last = JSON.parse(lines.at(-1) ?? "{}");
    if (last.type !== "next" && last.type !== "end")
      throw new Error("The export broke off before its end. Run it again.");
    cursor = last.type === "next" ? last.data.cursor : undefined;
    for (const line of cursor ? lines.slice(0, -1) : lines) yield `${line}\n`;
  } while (cursor);
}

async function* forTerminal(lines: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const line of lines) yield `${safeJson(JSON.parse(line))}\n`;
}
