import type { Command } from "commander";
import { dataOption } from "../server/flags.ts";

export function registerRestore(program: Command): void {
  program
    .command("restore")
    .description("fill a data folder from a backup; asks that were pending in it will be cancelled")
    .argument("<folder>", "a folder made by `holdpoint backup`")
    .addOption(dataOption())
    .option("--replace", "set aside the data that is there already")
    .option("--json", "print JSON")
    .addHelpText("after", "\nExample:\n  holdpoint restore ~/backups/holdpoint-2026-12-24 --replace")
    .action(async (folder: string, flags: { data: string; replace?: boolean; json?: boolean }) => {
      const { restore } = await import("../backup/restore.ts");
      const restored = await restore(folder, flags);
      const lines = [
        `Restored the backup of ${restored.backedUpAt} into ${restored.data}.`,
        "When the server starts, asks that were pending in it are cancelled as `restored`.",
        ...(restored.replaced ? [`The data that was there is now in ${restored.replaced}.`] : []),
      ];
      console.log(flags.json ? JSON.stringify(restored) : lines.join("\n"));
    });
}
