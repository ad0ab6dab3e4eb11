import { nullOn } from "../../client/errors.ts";
import type { SessionDetail } from "../../client/index.ts";
import type { ReportedReason } from "../../contract/session.ts";
import { EXIT } from "../exit.ts";
import { messageOf, progress } from "../terminal.ts";
import { NotRunnable } from "./child.ts";
import type { Interrupt } from "./interrupt.ts";
import type { Supervision } from "./workbench.ts";

export interface Ending {
  exitCode: number;
  reason: ReportedReason;
  /** Whether the work was pushed to the session's branch. */
  saved?: boolean;
}

/** A command that a signal stopped has not succeeded, even if it exits 0. */
export function endingAfter(exitCode: number, interrupt: Interrupt): Ending {
  if (interrupt.exitCode !== null) return { exitCode: exitCode || interrupt.exitCode, reason: "cancelled" };
  if (exitCode === EXIT.waiting) return { exitCode, reason: "inconclusive" };
  return { exitCode, reason: exitCode === EXIT.done ? "completed" : "failed" };
}

export function endingAfterError(error: unknown, interrupt: Interrupt): Ending {
  if (interrupt.exitCode !== null) return endingAfter(interrupt.exitCode, interrupt);
  progress(`holdpoint: ${messageOf(error)}`);
  return { exitCode: error instanceof NotRunnable ? error.exitCode : EXIT.error, reason: "failed" };
}

/** Ends the session, unless something else already has, and gives it as it is now. */
export async function endSession(
  { client, run, interrupt }: Supervision,
  { reason, saved }: Ending,
): Promise<SessionDetail> {
  const { signal, release } = interrupt.lastWords();
  try {
    const ended = await run.end(reason, { saved, signal }).catch(nullOn("session_ended"));
    return ended ?? (await client.sessions.get(run.id, { signal }));
  } finally {
    release();
  }
}
