import type { Command } from "commander";
import { dataOption } from "../server/flags.ts";

export function registerSignInLink(program: Command): void {
  program
    .command("sign-in-link")
    .description("print a fresh sign-in link for the owner of the server that runs on this machine")
    .addOption(dataOption())
    .option("--json", "print JSON")
    .addHelpText("after", "\nExample:\n  holdpoint sign-in-link --data /var/lib/holdpoint")
    .action(async (flags: { data: string; json?: boolean }) => {
      const { printSignInLink } = await import("../server/sign-in-link.ts");
      await printSignInLink(flags);
    });
}
