import { CommanderError } from "commander";
import { HoldpointError } from "../client/index.ts";
import { TextCommand } from "./command.ts";
import { registerAlike } from "./commands/alike.ts";
import { registerAnswer } from "./commands/answer.ts";
import { registerApproveAndReject } from "./commands/approve.ts";
import { registerAsk } from "./commands/ask.ts";
import { registerAskBack } from "./commands/ask-back.ts";
import { registerAway } from "./commands/away.ts";
import { registerBackup } from "./commands/backup.ts";
import { registerCancel } from "./commands/cancel.ts";
import { registerConnect } from "./commands/connect.ts";
import { registerDoctor } from "./commands/doctor.ts";
import { registerExport } from "./commands/export.ts";
import { registerGroups } from "./commands/groups.ts";
import { registerHook } from "./commands/hook.ts";
import { registerInbox } from "./commands/inbox.ts";
import { registerList } from "./commands/list.ts";
import { registerLogin } from "./commands/login.ts";
import { registerMcp } from "./commands/mcp.ts";
import { registerNote } from "./commands/note.ts";
import { registerPolicy } from "./commands/policy.ts";
import { registerReassign } from "./commands/reassign.ts";
import { registerRestore } from "./commands/restore.ts";
import { registerResult } from "./commands/result.ts";
import { registerRun } from "./commands/run.ts";
import { registerRuns } from "./commands/runs.ts";
import { registerServe } from "./commands/serve.ts";
import { registerShow } from "./commands/show.ts";
import { registerSignInLink } from "./commands/sign-in-link.ts";
import { registerStanding } from "./commands/standing.ts";
import { registerStart } from "./commands/start.ts";
import { registerSteer } from "./commands/steer.ts";
import { registerStop } from "./commands/stop.ts";
import { registerTakeBack } from "./commands/take-back.ts";
import { registerTask } from "./commands/task.ts";
import { registerTerminal, registerType } from "./commands/terminal.ts";
import { registerWait } from "./commands/wait.ts";
import { registerWorker } from "./commands/worker.ts";
import { EXIT, UsageError } from "./exit.ts";
import { packageVersion } from "./package.ts";
import { useProxy } from "./proxy.ts";
import { messageOf, progress, safeJson } from "./terminal.ts";

// Commands made with `program.command()` inherit these settings.
const program = new TextCommand("holdpoint")
  .description("Where an AI agent stops and a person decides.")
  .version(packageVersion())
  .showHelpAfterError("Add --help to see how it is used.")
  .enablePositionalOptions()
  .exitOverride();

program.commandsGroup("For agents:");
registerAsk(program);
registerWait(program);
registerResult(program);
registerNote(program);
registerRun(program);
registerWorker(program);

program.commandsGroup("For coding agents:");
registerConnect(program);
registerAway(program);
registerTerminal(program);
registerDoctor(program);
registerHook(program);
registerMcp(program);

program.commandsGroup("For people:");
registerLogin(program);
registerInbox(program);
registerList(program);
registerShow(program);
registerTask(program);
registerAnswer(program);
registerApproveAndReject(program);
registerAskBack(program);
registerAlike(program);
registerTakeBack(program);
registerStanding(program);
registerCancel(program);
registerReassign(program);
registerGroups(program);
registerRuns(program);
registerStart(program);
registerSteer(program);
registerStop(program);
registerType(program);
registerPolicy(program);

program.commandsGroup("Hosting:");
registerServe(program);
registerSignInLink(program);
registerBackup(program);
registerRestore(program);
registerExport(program);

// A reader such as `head` may leave early. The write that fails reports it; it must not crash a supervisor.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

/** These talk only to the server on this machine. */
const LOCAL_COMMANDS = ["serve", "sign-in-link", "backup", "restore"];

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
