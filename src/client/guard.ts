import type { AskOf } from "../contract/ask.ts";
import type { ToolDetails } from "./tool-details.ts";
import type { AuthorizeOptions, Refused, RunOptions, Tools } from "./tools.ts";

export type GuardResult<Output> = { ask: AskOf<"approval"> | null } & (
  | {
      ran: true;
      output: Output;
      /** The person's comment or edit. Give it to the model with the output. */
      message: string | null;
    }
  | { ran: false; reason: Refused["reason"]; message: string }
);

export type Guarded<Arguments, Output> = (
  args: Arguments,
  options?: AuthorizeOptions,
) => Promise<GuardResult<Output>>;

/** A key and a claim stand for one call, so they cannot be set for all of a tool's calls. */
export type GuardOptions<Output = unknown> = Omit<AuthorizeOptions, "key" | "claim"> &
  ToolDetails &
  RunOptions<Output>;

export function guard<Arguments, Output>(
  tools: Tools,
  name: string,
  run: (args: Arguments) => Output | Promise<Output>,
  { title, schema, summarize, ...shared }: GuardOptions<Output>,
): Guarded<Arguments, Output> {
  return async (args, options) => {
    const verdict = await tools.authorize(
      { name, arguments: args, title, schema },
      { ...shared, ...options },
    );
    const { ask } = verdict;
    if (!verdict.allowed) return { ran: false, reason: verdict.reason, message: verdict.message, ask };
    return { ran: true, output: await tools.run(verdict, run, { summarize }), message: verdict.message, ask };
  };
}
