import type { AskOf } from "../contract/ask.ts";
import type { ToolDetails } from "./tool-details.ts";
import type { AuthorizeOptions, Refused, Tools } from "./tools.ts";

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

/** A key stands for one call, so it cannot be set for all of a tool's calls. */
export type GuardOptions = Omit<AuthorizeOptions, "key"> & ToolDetails;

export function guard<Arguments, Output>(
  tools: Tools,
  name: string,
  run: (args: Arguments) => Output | Promise<Output>,
  { title, schema, ...shared }: GuardOptions,
): Guarded<Arguments, Output> {
  return async (args, options) => {
    const verdict = await tools.authorize(
      { name, arguments: args, title, schema },
      { ...shared, ...options },
    );
    const { ask } = verdict;
    if (!verdict.allowed) return { ran: false, reason: verdict.reason, message: verdict.message, ask };
    return { ran: true, output: await run(verdict.arguments as Arguments), message: verdict.message, ask };
  };
}
