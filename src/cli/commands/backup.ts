import type { Command } from "commander";
import { dataOption } from "../server/flags.ts";

export function registerBackup(program: Command): void {
  program
    .command("backup")
    .description("copy a self-hosted server's data as of one instant, whether or not it is running")
    .argument("<folder>", "a new folder to hold the backup")
    .addOption(dataOption())
    .option("--json", "print JSON")
    .addHelpText("after", "\nExample:\n  holdpoint backup ~/backups/holdpoint-$(date +%F)")
    .action(async (folder: string, flags: { data: string; json?: boolean }) => {
      const { backUp } = await import("../backup/back-up.ts");
      const backup = await backUp(flags.data, folder);
      const text = `Backed up to ${backup.path}. It holds the server's keys, so keep it private.`;
      console.log(flags.json ? JSON.stringify(backup) : text);
    });
}
