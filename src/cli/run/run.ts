import { basename } from "node:path";
import { nullOn } from "../../client/errors.ts";
import { type Holdpoint, hasCode, type Resume, type Task } from "../../client/index.ts";
import { readAsks } from "../answering/search.ts";
import { connectSupervisor } from "../connection.ts";
import { EXIT } from "../exit.ts";
import type { JsonFlag } from "../flags.ts";
import { printJson, progress } from "../terminal.ts";
import { Branch } from "./branch.ts";
import { Checkout } from "./checkout.ts";
import { endingAfterError, endSession, STOPPED, stopNotice, wasStopped } from "./ending.ts";
import { Interrupt } from "./interrupt.ts";
import { chainHasRun, completedStages, type Resumed, resumedByWorker } from "./resumed.ts";
import type { Supervision } from "./supervision.ts";
import { nameOpenAsks, type Plan, Supervisor } from "./supervisor.ts";

export interface RunFlags extends JsonFlag {
  task: string;
  stage?: string;
  role?: "work" | "review";
  branch?: string;
  decisions?: string;
  wait: boolean;
  resumeCommand?: string;
  lease: number;
}

export async function run(command: string[], flags: RunFlags): Promise<number> {
  const { task, stage, role, json, wait, resumeCommand } = flags;
  const client = connectSupervisor();
  const resumed = resumedByWorker(task);
  const state = await client.tasks.get(task).catch(nullOn("not_found"));
  const due = state && (await dueResume(client, state));
  if (state && stage !== undefined && (await isDone(client, state, stage, resumed, due))) {
    progress(`holdpoint: Skipping ${stage}, which was completed before ${task} stopped.`);
    if (json) await printJson(state);
    return EXIT.done;
  }
  const branch = flags.branch ?? due?.branch ?? resumed?.branch ?? null;
  const checkout = new Checkout(
    client,
    task,
    branch === null ? null : await Branch.open(branch),
    flags.decisions,
  );
  const repeat = resumeCommand === undefined ? command : ["sh", "-c", resumeCommand];
  const title = stage ?? basename(command[0] ?? "");
  const interrupt = new Interrupt();
  const input = { task, stage, role, branch, title: title || null, leaseSeconds: flags.lease };

  for (let resume: string | undefined; ; ) {
    try {
      const started = await client.sessions.start({ ...input, resume }, { signal: interrupt.signal });
      const of = { client, run: started, task, interrupt, json };
      const plan = { command: resume ? repeat : command, repeat, wait, checkout, resumed };
      const { exitCode, unheard } = await superviseSession(of, plan);
      if (!unheard) return exitCode;
      progress("holdpoint: An answer came that the command never read, so the task is ready to resume.");
      resume = wait ? (await dueResume(client, await client.tasks.get(task)))?.id : undefined;
      if (resume === undefined) return EXIT.waiting;
    } catch (error) {
      if (interrupt.exitCode !== null) return interrupt.exitCode;
      if (!hasCode(error, "task_blocked", "already_resumed")) throw error;
      if (error.code === "already_resumed") progress("holdpoint: Another run has taken it up.");
      else
        nameOpenAsks(`Nothing was run, because ${task} is waiting on a person:`, error.problem?.asks ?? []);
      await checkout.writeDecisions();
      if (json) await printJson(error.problem);
      return EXIT.waiting;
    }
  }
}

async function superviseSession(
  of: Supervision,
  plan: Plan,
): Promise<{ exitCode: number; unheard: boolean }> {
  const supervisor = new Supervisor(of, plan);
  const ending = await supervisor
    .supervise()
    .catch((error: unknown) => endingAfterError(error, of.interrupt));
  supervisor.close();
  const session = await endSession(of, ending);
  await plan.checkout.writeDecisions();
  if (of.json) await printJson(session);
  // A stop may also come between the command's exit and this ending.
  if (ending === STOPPED || (ending.reason !== "cancelled" && wasStopped(session))) {
    progress(stopNotice(session));
    return { exitCode: STOPPED.exitCode, unheard: false };
  }
  if (ending.reason !== "completed") return { exitCode: ending.exitCode, unheard: false };
  // Something that the command left running has asked since the last look.
  if (session.endReason === "inconclusive") return { exitCode: EXIT.waiting, unheard: false };
  // Only the server knows whether the command read these, and it says so once the session has ended.
  const unconfirmed = await readAsks(
    of.client,
    supervisor.unconfirmed.map(({ id }) => id),
  );
  return {
    exitCode: ending.exitCode,
    unheard: unconfirmed.some(({ delivery }) => delivery === "interrupted"),
  };
}

async function dueResume(client: Holdpoint, { resumes, status }: Task): Promise<Resume | null> {
  if (resumes.length === 0 || status !== "open") return null;
  const me = await client.me();
  return resumes.find(({ agent }) => me.type === "agent" && agent.id === me.agent.id) ?? null;
}

/** Whether this stage is one that a resumed chain skips, be it started by a worker or by hand. */
async function isDone(
  client: Holdpoint,
  task: Task,
  stage: string,
  resumed: Resumed | null,
  due: Resume | null,
) {
  if (resumed) return resumed.completed.includes(stage) && !chainHasRun(task, resumed);
  if (due === null || due.stage === null || due.stage === stage) return false;
  return completedStages(task, due, await readAsks(client, due.asks)).includes(stage);
}
