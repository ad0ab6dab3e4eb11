import { nullOn } from "../../client/errors.ts";
import type { Ask, DueResume, Holdpoint } from "../../client/index.ts";
import { sleep } from "../../client/transport.ts";
import { readAsks } from "../answering/search.ts";
import { connectSupervisor } from "../connection.ts";
import { EXIT } from "../exit.ts";
import type { JsonFlag } from "../flags.ts";
import { printJson, progress } from "../terminal.ts";
import { NotRunnable } from "./child.ts";
import {
  type Ending,
  endingAfterError,
  endingAfterExit,
  endSession,
  STOPPED,
  stopNotice,
  wasStopped,
} from "./ending.ts";
import { Interrupt } from "./interrupt.ts";
import { CommandLauncher } from "./launcher.ts";
import { chainHasRun, completedStages, type Resumed } from "./resumed.ts";
import type { Supervision } from "./supervision.ts";
import { SessionWatch } from "./watch.ts";

export interface WorkerFlags extends JsonFlag {
  once?: boolean;
  keepGoing?: boolean;
  lease: number;
}

interface Job {
  due: DueResume;
  completed: string[];
}

/** A list may still show a resume for a moment after another worker has claimed it. */
const LIST_LAG_MS = 1000;

export async function work(command: string[], flags: WorkerFlags): Promise<number> {
  const client = connectSupervisor();
  const interrupt = new Interrupt();
  const { signal } = interrupt;
  let failed = false;
  try {
    let due = await client.tasks.resumes({ signal });
    if (!flags.once) progress(`holdpoint: Waiting for tasks to resume, at ${client.url}`);
    for (;;) {
      for (const resume of due.toReversed()) {
        signal.throwIfAborted();
        const ending = await claimAndRun(client, resume, command, flags, interrupt);
        if (ending && interrupt.exitCode !== null) return interrupt.exitCode;
        if (ending === STOPPED && !flags.keepGoing) {
          progress("holdpoint: The worker stops too. With --keep-going it would go on to the next run.");
          return STOPPED.exitCode;
        }
        failed ||= ending?.reason === "failed";
      }
      if (flags.once) return interrupt.exitCode ?? (failed ? EXIT.error : EXIT.done);
      await sleep(LIST_LAG_MS, signal);
      due = await client.tasks.resumes({ wait: true, signal });
    }
  } catch (error) {
    if (interrupt.exitCode === null) throw error;
    // No work was cut short, and a service manager counts any other status as a failure.
    return flags.once ? interrupt.exitCode : EXIT.done;
  }
}

/** The claim is a leased session of the worker's own, held until the whole command has run. Null if it lost the race. */
async function claimAndRun(
  client: Holdpoint,
  due: DueResume,
  command: string[],
  flags: WorkerFlags,
  interrupt: Interrupt,
) {
  const { task } = due;
  const { signal } = interrupt;
  const state = await client.tasks.get(task, { signal });
  if (!state.resumes.some(({ id }) => id === due.id)) return null;
  const completed = completedStages(state, due, await readAsks(client, due.asks));
  // The session takes the resume's stage, unless that would hide that the stage has since been completed.
  const stage = due.stage !== null && completed.includes(due.stage) ? "worker" : null;
  const input = { task, resume: due.id, stage, title: "worker", leaseSeconds: flags.lease };
  const lostRace = nullOn("already_resumed", "task_blocked", "task_closed", "not_found");
  const run = await client.sessions.start(input, { signal }).catch(lostRace);
  if (run === null) return null;

  progress(`holdpoint: Resuming ${task}${due.stage ? ` at ${due.stage}` : ""}.`);
  const of = { client, run, task, interrupt, json: flags.json };
  let notRunnable = false;
  const ending = await runClaimed(of, { due, completed }, command).catch((error: unknown) => {
    notRunnable = error instanceof NotRunnable;
    return endingAfterError(error, interrupt);
  });
  if (interrupt.exitCode !== null) {
    // The session is left to lapse, since only a lost claim's resume is offered again, as a restart needs.
    run.detach();
    progress(`holdpoint: Stopped. ${task} will be offered again when the lease lapses.`);
    return ending;
  }
  const session = await endSession(of, ending);
  const stopped = ending === STOPPED || (ending.reason !== "cancelled" && wasStopped(session));
  progress(
    stopped
      ? stopNotice(session)
      : `holdpoint: ${task}: ${session.endReason}, with exit code ${ending.exitCode}.`,
  );
  if (flags.json) await printJson(session);
  if (stopped) return STOPPED;
  if (notRunnable)
    throw new Error("Stopping, so that other resumes are left for a worker that can run them.");
  return ending;
}

async function runClaimed(of: Supervision, { due, completed }: Job, command: string[]): Promise<Ending> {
  const { client, run, task, interrupt } = of;
  const stop = new AbortController();
  const watch = new SessionWatch(client, run.id, (event) => {
    if (event.type === "session.ended" && wasStopped(event.data)) stop.abort();
  });
  const launcher = new CommandLauncher(of);
  try {
    const answers = await run.resumedAsks({ signal: interrupt.signal });
    await launcher.takeSecrets(answers);
    launcher.writeBrief(run.brief);
    const resumed: Resumed = {
      task,
      agentId: run.session.agent.id,
      sessionId: run.id,
      at: run.session.createdAt,
      branch: run.session.branch,
      asks: answers.map(({ id }) => id),
      completed,
      secrets: [...launcher.secrets.keys()],
    };
    const env = { HOLDPOINT_RESUMED: JSON.stringify(resumed), HOLDPOINT_STAGE: due.stage ?? undefined };
    // If the lease lapses, the resume goes to another worker, and this one must give way.
    const exit = await launcher.launch(command, { env, stop: AbortSignal.any([run.signal, stop.signal]) });
    if (stop.signal.aborted) return STOPPED;
    const exitCode = exit.code;
    if (exitCode !== EXIT.waiting && exitCode !== EXIT.undecided) return endingAfterExit(exit, interrupt);
    if (!(await hasStarted(of, resumed))) {
      const failure = "Another agent's question blocked the task before the command could read its answers.";
      return { exitCode, reason: "failed", failure };
    }
    await run.confirmBrief({ signal: interrupt.signal });
    return { exitCode, reason: exitCode === EXIT.waiting ? "inconclusive" : "cancelled" };
  } finally {
    watch.close();
    launcher.close();
  }
}

/** Exit code 75 may also mean that another agent's blocker turned the chain away before it read its answers. */
async function hasStarted({ client, task }: Supervision, resumed: Resumed): Promise<boolean> {
  const state = await client.tasks.get(task);
  const isOurs = ({ agent }: Pick<Ask, "agent">) => agent.id === resumed.agentId;
  if (chainHasRun(state, resumed) || state.blockedBy.length === 0 || state.resumes.some(isOurs)) return true;
  return (await readAsks(client, state.blockedBy)).some(isOurs);
}
