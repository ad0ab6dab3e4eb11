import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { signalWhenGone } from "../../../bin/launcher.js";
import { linesOf } from "../lines.ts";
import { NotRunnable, OWN_GROUP, terminateGroup } from "../run/child.ts";
import { exitCodeAfter, Interrupt } from "../run/interrupt.ts";
import { progress } from "../terminal.ts";
import { Approvals, type GateFlags } from "./approvals.ts";
import { Gate } from "./gate.ts";

/** How long a server has to finish and exit by itself, once its input has closed. */
const GRACE_MS = 5000;
/** Something that the server left running may hold its output open. */
const LINGER_MS = 1000;

const after = (ms: number) => sleep(ms, undefined, { ref: false });

/** A write to a side that has gone is dropped: its going is seen elsewhere. */
function writerTo(stream: Writable): (line: string) => Promise<void> {
  stream.on("error", () => {});
  return (line) => new Promise((resolve) => stream.write(`${line}\n`, () => resolve()));
}

async function relay(source: Readable, take: (line: string) => Promise<void>): Promise<void> {
  try {
    for await (const line of linesOf(source)) await take(line);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
  }
}

/** Runs an MCP server behind the gate until either side ends. The exit code is the server's. */
export async function runGate([program = "", ...args]: string[], flags: GateFlags): Promise<number> {
  const approvals = new Approvals(basename(program), flags);
  const interrupt = new Interrupt();
  // The server is what is being guarded, so it gets nothing with which to ask or approve.
  const { HOLDPOINT_KEY: _key, HOLDPOINT_TOKEN: _token, ...env } = process.env;
  const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"], detached: OWN_GROUP });
  if (child.pid === undefined) {
    const { message, exitCode } = new NotRunnable(program, (await once(child, "error"))[0]);
    progress(`holdpoint: ${message}`);
    return exitCode;
  }
  const target = OWN_GROUP ? -child.pid : child.pid;
  const dismiss = signalWhenGone(target, "KILL");
  const exited = once(child, "exit") as Promise<[number, null] | [null, NodeJS.Signals]>;
  const gate = new Gate(approvals, { client: writerTo(process.stdout), server: writerTo(child.stdin) });
  const output = relay(child.stdout, (line) => gate.fromServer(line));
  const clientLeft = relay(process.stdin, (line) => gate.fromClient(line)).then(async () => {
    await gate.stopAsking("The client has closed its connection.");
    child.stdin.end();
    await after(GRACE_MS);
  });

  await Promise.race([exited, clientLeft, once(interrupt.signal, "abort")]);
  process.stdin.destroy();
  // A client that signals soon kills, so the asks are withdrawn while the server stops.
  void gate.stopAsking("The MCP server has exited.");
  await terminateGroup(target);
  const [code, signal] = await exited;
  dismiss();
  await Promise.race([output, after(LINGER_MS)]);
  child.stdout.destroy();
  await gate.serverExited();
  await approvals.close();
  return interrupt.exitCode ?? (signal === null ? code : exitCodeAfter(signal));
}
