import { accessSync, constants, existsSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { nullOn } from "../../client/errors.ts";
import { type Holdpoint, hasCode, type Run } from "../../client/index.ts";
import { agentSettings, connectAgent } from "../connection.ts";
import { EXIT } from "../exit.ts";
import { inheritable } from "../run/environment.ts";
import { Interrupt } from "../run/interrupt.ts";
import { messageOf, oneLine, progress } from "../terminal.ts";
import { titleOf } from "../workplace.ts";
import { Emulator } from "./emulator.ts";
import { type Libraries, loadLibraries } from "./libraries.ts";
import { forwardKeys, isInteractive, localSize } from "./local.ts";
import { Pty } from "./pty.ts";
import { Relay } from "./relay.ts";

export interface TerminalFlags {
  task?: string;
  watchOnly?: boolean;
}

/** The command waits while this much of its output has yet to reach the local terminal and the emulator. */
const MOST_PENDING_OUTPUT = 256 * 1024;
/** Past this much that the command has not read, watchers' keys are dropped. */
const MOST_PENDING_INPUT = 1024 * 1024;
const KILL_AFTER_MS = 3000;
const END_SESSION_MS = 5000;

export async function shareTerminal(command: string[], { task, watchOnly }: TerminalFlags): Promise<never> {
  const [program = ""] = command;
  const libraries = loadLibraries();
  const missing = whyNotRunnable(program);
  if (missing) return leave(missing.exitCode, `Cannot run ${program}: ${missing.why}.`);
  // Retries are silent, since a line of ours would land in the middle of the command's screen.
  const client = connectAgent({ session: null, task: null, onRetry: undefined });
  const title = `${oneLine(basename(program), 80)} · ${titleOf(process.cwd())}`;
  // With no lease, since a person's terminal must outlast any time without a network.
  const run = await client.sessions.start({ task, title, leaseSeconds: null }).catch((error: unknown) => {
    if (!hasCode(error, "task_blocked")) throw error;
    const asks = (error.problem?.asks ?? []).map(({ url }) => `\n  ${url}`).join("");
    return leave(EXIT.waiting, `Nothing was run, because ${task} is waiting on a person:${asks}`);
  });
  const interrupt = new Interrupt();
  const stopped = whenStopped(client, run);
  const { exitCode, stoppedBy } = await host(libraries, command, {
    client,
    run,
    watchOnly,
    interrupt,
    stopped,
  });
  if (stoppedBy !== null) return leave(EXIT.undecided, stoppedBy);
  // The start claimed these answers, and the command had no brief. Completing would count them as heard.
  const unheard = (run.session.resume?.asks.length ?? 0) > 0;
  if (unheard) progress(`holdpoint: ${task} has answers that no run has read. Press Run again on its page.`);
  const reason =
    interrupt.exitCode !== null || unheard ? "cancelled" : exitCode === 0 ? "completed" : "failed";
  await client.sessions
    .end(run.id, { reason }, { signal: AbortSignal.timeout(END_SESSION_MS) })
    .catch(nullOn("session_ended"))
    .catch((error: unknown) => progress(`holdpoint: The session could not be ended. ${messageOf(error)}`));
  return leave(exitCode);
}

interface Hosting {
  client: Holdpoint;
  run: Run;
  watchOnly: boolean | undefined;
  interrupt: Interrupt;
  stopped: Promise<string>;
}

/** Runs the command to its end, between the local terminal and the relay. */
async function host(
  libraries: Libraries,
  command: string[],
  { client, run, watchOnly = false, interrupt, stopped }: Hosting,
): Promise<{ exitCode: number; stoppedBy: string | null }> {
  const emulator = new Emulator(libraries, localSize());
  let pty: Pty | undefined;
  const type = (text: string) =>
    pty && pty.input.writableLength < MOST_PENDING_INPUT && pty.input.write(text);
  const relay = new Relay({
    url: `${client.url.replace(/^http/, "ws")}/v1/sessions/${run.id}/terminal?watchOnly=${watchOnly}`,
    key: agentSettings().key,
    screen: () => emulator.screen,
    // The server refuses these too, but --watch-only should not rest on trusting it.
    onInput: (text) => watchOnly || type(text),
  });
  const live = await relay.open();
  if (interrupt.exitCode !== null) return { exitCode: interrupt.exitCode, stoppedBy: null };
  const state = live ? "is live at" : "has no WebSocket to the server yet, and will keep trying. It is for";
  progress(`holdpoint: This terminal ${state} ${run.session.url}`);

  let pending = 0;
  let shown: Promise<unknown> = Promise.resolve();
  const show = (bytes: Buffer) => {
    pending += bytes.length;
    pty?.setPaused(pending > MOST_PENDING_OUTPUT);
    const printed = new Promise((resolve) => process.stdout.write(bytes, resolve));
    shown = Promise.all([printed, emulator.write(bytes).then(() => relay.update())]).then(() => {
      pending -= bytes.length;
      pty?.setPaused(pending > MOST_PENDING_OUTPUT);
    });
  };
  pty = new Pty(libraries, command, { ...localSize(), env: environmentOf(run) }, show);
  const restore = forwardKeys(pty.input);
  if (!isInteractive()) emulator.onReply(type);
  process.stdout.on("resize", () => {
    pty.resize(localSize());
    emulator.resize(localSize());
    relay.update();
  });
  interrupt.forward = (signal) => pty.kill(signal);

  const stoppedBy = await Promise.race([stopped, pty.exited.then(() => null)]);
  if (stoppedBy !== null) await terminate(pty);
  const exitCode = await pty.exited;
  await shown;
  restore(stoppedBy !== null || exitCode > 128);
  await relay.close();
  return { exitCode, stoppedBy };
}

async function terminate(pty: Pty): Promise<void> {
  // An interactive shell ignores SIGTERM, and passes SIGHUP on to its jobs.
  for (const signal of ["SIGHUP", "SIGTERM"] as const) pty.kill(signal);
  const force = setTimeout(() => pty.kill("SIGKILL"), KILL_AFTER_MS);
  await pty.exited;
  clearTimeout(force);
  pty.kill("SIGKILL");
}

/** Resolves, with the reason, if someone stops the run. A server that is away stops nothing. */
async function whenStopped(client: Holdpoint, run: Run): Promise<string> {
  for (let after = 0; ; await new Promise((resume) => setTimeout(resume, 2000))) {
    try {
      for await (const event of client.sessions.follow(run.id, { after })) {
        after = event.seq;
        if (event.type === "session.ended" && event.data.endReason !== "idle")
          return event.data.endedBy
            ? `${event.data.endedBy.name} stopped this run.`
            : "This run was stopped.";
      }
    } catch (error) {
      if (hasCode(error, "unauthenticated")) return "The agent's key was revoked, so the run was stopped.";
    }
  }
}

function environmentOf({ session }: Run): NodeJS.ProcessEnv {
  const { url, key } = agentSettings();
  return {
    ...Object.fromEntries(inheritable(process.env)),
    TERM: (process.stdout.isTTY && process.env.TERM) || "xterm-256color",
    HOLDPOINT_URL: url,
    HOLDPOINT_KEY: key,
    HOLDPOINT_SESSION: session.name,
    ...(session.task !== null && { HOLDPOINT_TASK: session.task }),
  };
}

/** node-pty reports a command that it cannot start as one that exited 1. The codes here are a shell's. */
function whyNotRunnable(program: string): { why: string; exitCode: number } | null {
  if (process.platform === "win32") return null;
  const folders = program.includes("/") ? [""] : (process.env.PATH ?? "").split(delimiter);
  const found = folders.map((folder) => resolve(folder, program)).filter(existsSync);
  if (program === "" || found.length === 0) return { why: "there is no such command", exitCode: 127 };
  return found.some(isExecutable) ? null : { why: "it is not executable", exitCode: 126 };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Exits outright, since a socket to a server that has gone silent would keep the process alive. */
async function leave(exitCode: number, message?: string): Promise<never> {
  if (message) progress(`holdpoint: ${message}`);
  await new Promise((resolve) => process.stderr.write("", resolve));
  process.exit(exitCode);
}
