import type { Holdpoint, Run } from "../../client/index.ts";
import type { Interrupt } from "./interrupt.ts";

/** The session in which a command is supervised. */
export interface Supervision {
  client: Holdpoint;
  run: Run;
  task: string;
  interrupt: Interrupt;
  /** Standard output is kept for the session's JSON, so the command's goes to standard error. */
  json?: boolean;
}
