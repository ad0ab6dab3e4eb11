import { nullOn } from "../../client/errors.ts";
import type { Session, SessionDetail } from "../../client/index.ts";
import type { ReportedReason } from "../../contract/session.ts";
import { EXIT } from "../exit.ts";
import { messageOf, progress } from "../terminal.ts";
import { type Exit, NotRunnable } from "./child.ts";
import type { Interrupt } from "./interrupt.ts";
import type { Supervision } from "./supervision.ts";

export interface Ending {
  exitCode: number;
  reason: ReportedReason;
  /** Whether the work was pushed to the session's branch. */
  saved?: boolean;
  /** Why the work was cut short, for the task's page. */
  failure?: string;
}

export const STOPPED: Ending = { exitCode: EXIT.undecided, reason: "cancelled" };

/** Whether a person ended the session, for whatever reason they gave, or its task was cancelled. */
export function wasStopped({ endedBy, endReason }: Session): boolean {
  return endedBy?.type === "member" || endReason === "cancelled";
}

export const stopNotice = ({ endedBy }: Session): string =>
  `holdpoint: ${endedBy ? `${endedBy.name} stopped this run` : "This run was cancelled"}.`;

/** A command that a signal stopped has not succeeded, even if it exits 0. */
function endingAfter(exitCode: number, interrupt: Interrupt): Ending {
  if (interrupt.exitCode !== null) return { exitCode: exitCode || interrupt.exitCode, reason: "cancelled" };
  if (exitCode === EXIT.waiting) return { exitCode, reason: "inconclusive" };
  return { exitCode, reason: exitCode === EXIT.done ? "completed" : "failed" };
}

export function endingAfterExit({ code, signal }: Exit, interrupt: Interrupt): Ending {
  const ending = endingAfter(code, interrupt);
  if (interrupt.exitCode !== null) return { ...ending, failure: messageOf(interrupt.signal.reason) };
  if (ending.reason !== "failed") return ending;
  const failure = signal ? `The command was killed by ${signal}.` : `The command exited with code ${code}.`;
  // A command that exits says why by itself. One that is killed cannot.
  if (signal) progress(`holdpoint: ${failure}`);
  return { ...ending, failure };
}

export function endingAfterError(error: unknown, interrupt: Interrupt): Ending {
  if (interrupt.exitCode !== null) return endingAfter(interrupt.exitCode, interrupt);
  const failure = messageOf(error);
  progress(`holdpoint: ${failure}`);
  return { exitCode: error instanceof NotRunnable ? error.exitCode : EXIT.error, reason: "failed", failure };
}

/** Ends the session, unless something else already has, and gives it as it is now. */
export async function endSession(
  { client, run, interrupt }: Supervision,
  { reason, saved, failure }: Ending,
): Promise<SessionDetail> {
  const { signal, release } = interrupt.finalRequest();
  try {
    // A 0.1.0 server refuses `failure`, and the session must end all the same.
    const end = async () =>
      (await run.end(reason, { saved, failure, signal }).catch(nullOn("invalid"))) ??
      run.end(reason, { saved, signal });
    const ended = await end().catch(nullOn("session_ended"));
    return ended ?? (await client.sessions.get(run.id, { signal }));
  } finally {
    release();
  }
}
