import { CommanderError } from "commander";
import { HoldpointError } from "../client/errors.ts";
import { TextCommand } from "./command.ts";
import { EXIT, UsageError } from "./exit.ts";
import { packageVersion } from "./package.ts";
import { useProxy } from "./proxy.ts";
import { messageOf, progress, safeJson } from "./terminal.ts";

/** These talk only to the server on this machine. */
const LOCAL_COMMANDS = ["serve", "sign-in-link", "backup", "restore"];

/** Commands made with `program.command()` inherit these settings. */
export const program = new TextCommand("holdpoint")
  .description("Where an AI agent stops and a person decides.")
  .version(packageVersion())
  .showHelpAfterError("Add --help to see how it is used.")
  .enablePositionalOptions()
  .exitOverride();

/** Runs the command that the arguments name, and turns its failure into a message and an exit code. */
export async function runProgram(): Promise<void> {
  // A reader such as `head` may leave early. The write that fails reports it; it must not crash a supervisor.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  let wantsJson = false;
  program.hook("preAction", async (_program, command) => {
    wantsJson = command.opts().json === true;
    if (!LOCAL_COMMANDS.includes(command.name())) await useProxy();
  });

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      // Commander has already printed the help, the version or the mistake.
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    } else {
      if ((error as NodeJS.ErrnoException).code !== "EPIPE") progress(`holdpoint: ${messageOf(error)}`);
      if (wantsJson && error instanceof HoldpointError && error.problem) console.log(safeJson(error.problem));
      process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.error;
    }
  }
}
