import { createWriteStream, renameSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import type { Command } from "commander";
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
      const body = await connectMember().request<ReadableStream>("GET", "/v1/export", { as: "stream" });
      const records = Readable.fromWeb(body);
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

async function* forTerminal(input: Readable): AsyncGenerator<string> {
  for await (const line of createInterface({ input })) if (line) yield `${safeJson(JSON.parse(line))}\n`;
}
