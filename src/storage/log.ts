import { AsyncLocalStorage } from "node:async_hooks";

type Fields = Record<string, string | number | boolean | null | undefined>;

const muted = new AsyncLocalStorage<true>();

/** Does the work, and drops whatever it logs. */
export const withoutLogs = <Result>(work: () => Result): Result => muted.run(true, work);

/** One line of JSON. Never pass it what a person or an agent wrote. */
export function log(level: "info" | "warn" | "error", event: string, fields: Fields = {}): void {
  if (muted.getStore()) return;
  console[level](JSON.stringify({ at: new Date().toISOString(), level, event, ...fields }));
}

/** The innermost cause only: Drizzle's own message lists a query's parameters, which hold answers. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return "unknown error";
  if (error.cause instanceof Error) return describeError(error.cause);
  return `${error.name}: ${error.message.split("\n")[0]}`.slice(0, 300);
}
