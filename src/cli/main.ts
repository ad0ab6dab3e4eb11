import { Command, CommanderError } from "commander";
import { registerBackup } from "./commands/backup.ts";
import { registerRestore } from "./commands/restore.ts";
import { registerServe } from "./commands/serve.ts";
import { registerSignInLink } from "./commands/sign-in-link.ts";
import { EXIT, UsageError } from "./exit.ts";
import { packageVersion } from "./package.ts";
import { messageOf, progress } from "./terminal.ts";

// Commands made with `program.command()` inherit these settings.
const program = new Command("holdpoint")
  .description("Where an AI agent stops and a person decides.")
  .version(packageVersion())
  .showHelpAfterError("Add --help to see how it is used.")
  .exitOverride();

program.commandsGroup("Hosting:");
registerServe(program);
registerSignInLink(program);
registerBackup(program);
registerRestore(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has already printed the help, the version or the mistake.
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  } else {
    progress(`holdpoint: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.error;
  }
}
