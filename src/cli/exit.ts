export const EXIT = {
  done: 0,
  error: 1,
  usage: 2,
  rejected: 3,
  /** Skipped, expired, cancelled, or approved and then revoked. */
  undecided: 4,
  /** Waiting on a person. It is sysexits' EX_TEMPFAIL. */
  waiting: 75,
} as const;

const BY_STATUS = new Map<string, number>([
  ["answered", EXIT.done],
  ["approved", EXIT.done],
  ["acknowledged", EXIT.done],
  ["rejected", EXIT.rejected],
  ["pending", EXIT.waiting],
]);

/** A status that this version does not know is never a yes. */
export function exitCodeOf(status: string): number {
  return BY_STATUS.get(status) ?? EXIT.undecided;
}

/** The command line is at fault. It exits 2. */
export class UsageError extends Error {}
