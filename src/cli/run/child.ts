import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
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
  /** Ends the command and all that it started: with SIGTERM, and then by force. */
  stop: AbortSignal;
  onText: (text: string, stream: "stdout" | "stderr") => void;
}

export interface Exit {
  /** As a shell has it: 128 and the signal's number, if one ended it. */
  code: number;
  signal: NodeJS.Signals | null;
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

/** A stopped run must be over within five seconds. */
const KILL_AFTER_MS = 3000;
/** How long to go on reading after the exit, when something that it left running holds the pipes. */
const LINGER_MS = 1000;
/** In a group of its own, a signal reaches the command's children too, and Ctrl-C arrives once. */
export const OWN_GROUP = process.platform !== "win32";

// V8 lets garbage pile up in proportion to the machine's memory, and relayed output is nearly all garbage.
const SMALL_HEAP = ["--semi-space-growth-factor=1", "--optimize-for-size"];

/** Runs a command to its end, passing its output through. */
export async function runChild(launch: Launch): Promise<Exit> {
  const { command, env, interrupt, stop } = launch;
  const [program = "", ...args] = command;
  interrupt.signal.throwIfAborted();
  if (stop.aborted) return { code: exitCodeAfter("SIGTERM"), signal: "SIGTERM" };
  for (const flag of SMALL_HEAP) setFlagsFromString(flag);
  const child = spawn(program, args, { env, stdio: ["inherit", "pipe", "pipe"], detached: OWN_GROUP });
  const { pid } = child;
  if (pid === undefined) throw new NotRunnable(program, (await once(child, "error"))[0]);
  const target = OWN_GROUP ? -pid : pid;
  const send = (signal: NodeJS.Signals) => void signalTo(target, signal);
  let terminated: Promise<void> | undefined;
  const terminate = () => {
    terminated = terminateGroup(target);
  };
  // Once its supervisor is lost, the work is offered to another run, so this one must not go on.
  const dismiss = signalWhenGone(target, "KILL");
  interrupt.forward = send;
  stop.addEventListener("abort", terminate);
  const relayed = Promise.all([relay(child.stdout, "stdout", launch), relay(child.stderr, "stderr", launch)]);
  const [code, signal] = (await once(child, "exit")) as [number, null] | [null, NodeJS.Signals];
  interrupt.forward = null;
  await drained(child, relayed, stop);
  stop.removeEventListener("abort", terminate);
  await terminated;
  dismiss();
  return { code: signal === null ? code : exitCodeAfter(signal), signal };
}

/** False if nothing is left to get it. Signal 0 only asks. */
function signalTo(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}

/** A shell dies at the first signal, so it is the group that is waited for, and not the command alone. */
export async function terminateGroup(target: number): Promise<void> {
  signalTo(target, "SIGTERM");
  for (const deadline = performance.now() + KILL_AFTER_MS; performance.now() < deadline; await sleep(25)) {
    if (!signalTo(target, 0)) return;
  }
  signalTo(target, "SIGKILL");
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

async function drained(
  { stdout, stderr }: ChildProcess,
  relayed: Promise<unknown>,
  stop: AbortSignal,
): Promise<void> {
  let wasFlowing = false;
  const timer = setInterval(() => {
    // A slow reader is waited for, or the end of the output would be cut off.
    const flowing = stop.aborted || (!stdout?.isPaused() && !stderr?.isPaused());
    if (flowing && wasFlowing) for (const stream of [stdout, stderr]) stream?.destroy();
    wasFlowing = flowing;
  }, LINGER_MS / 2);
  await relayed;
  clearInterval(timer);
}
