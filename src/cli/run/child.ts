import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { signalWhenGone } from "../../../bin/launcher.js";
import { messageOf } from "../terminal.ts";
import { exitCodeAfter, type Interrupt } from "./interrupt.ts";
import { SecretMask } from "./secret-mask.ts";

export interface Launch {
  command: string[];
  env: NodeJS.ProcessEnv;
  /** Masked in both streams. */
  secrets: string[];
  /** Where its standard output goes. */
  stdout: Writable;
  interrupt: Interrupt;
  /** Ends the command: politely, and then by force. */
  stop: AbortSignal;
  onText: (text: string, stream: "stdout" | "stderr") => void;
}

export class NotRunnable extends Error {
  /** As a shell has it. */
  readonly exitCode: number;

  constructor(program: string, cause: unknown) {
    const missing = (cause as NodeJS.ErrnoException).code === "ENOENT";
    super(`Cannot run ${program}: ${missing ? "there is no such command" : messageOf(cause)}.`);
    this.exitCode = missing ? 127 : 126;
  }
}

const KILL_AFTER_MS = 10_000;
/** How long to go on reading after the exit, when something that it left running holds the pipes. */
const LINGER_MS = 1000;
/** In a group of its own, a signal reaches the command's children too, and Ctrl-C arrives once. */
const OWN_GROUP = process.platform !== "win32";

/** Runs a command to its end, passing its output through, and gives its exit code. */
export async function runChild(launch: Launch): Promise<number> {
  const { command, env, interrupt, stop } = launch;
  const [program = "", ...args] = command;
  interrupt.signal.throwIfAborted();
  const child = spawn(program, args, { env, stdio: ["inherit", "pipe", "pipe"], detached: OWN_GROUP });
  const { pid } = child;
  if (pid === undefined) throw new NotRunnable(program, (await once(child, "error"))[0]);
  const target = OWN_GROUP ? -pid : pid;
  const send = (signal: NodeJS.Signals) => {
    try {
      process.kill(target, signal);
    } catch {
      // It has just exited.
    }
  };
  let force: NodeJS.Timeout | undefined;
  const terminate = () => {
    send("SIGTERM");
    force = setTimeout(send, KILL_AFTER_MS, "SIGKILL");
  };
  // Once its supervisor is lost, the work is offered to another run, so this one must not go on.
  const dismiss = signalWhenGone(target, "KILL");
  interrupt.forward = send;
  if (stop.aborted) terminate();
  stop.addEventListener("abort", terminate);
  const relayed = Promise.all([relay(child.stdout, "stdout", launch), relay(child.stderr, "stderr", launch)]);
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  stop.removeEventListener("abort", terminate);
  clearTimeout(force);
  interrupt.forward = null;
  dismiss();
  await drained(child, relayed);
  return code ?? exitCodeAfter(signal);
}

function relay(
  source: Readable,
  name: "stdout" | "stderr",
  { secrets, stdout, onText }: Launch,
): Promise<void> {
  const sink = name === "stdout" ? stdout : process.stderr;
  const mask = new SecretMask(secrets);
  const decoder = new TextDecoder();
  const pass = (bytes: Buffer) => {
    onText(decoder.decode(bytes, { stream: true }), name);
    // The callback comes even if our reader has gone, and the command's questions still matter then.
    if (!sink.write(bytes, () => source.resume())) source.pause();
  };
  source.on("data", (chunk: Buffer) => pass(mask.write(chunk)));
  return new Promise((resolve) => {
    source.on("close", () => {
      pass(mask.end());
      resolve();
    });
  });
}

async function drained({ stdout, stderr }: ChildProcess, relayed: Promise<unknown>): Promise<void> {
  let wasFlowing = false;
  const timer = setInterval(() => {
    // A slow reader is waited for, or the end of the output would be cut off.
    const flowing = !stdout?.isPaused() && !stderr?.isPaused();
    if (flowing && wasFlowing) for (const stream of [stdout, stderr]) stream?.destroy();
    wasFlowing = flowing;
  }, LINGER_MS / 2);
  await relayed;
  clearInterval(timer);
}
