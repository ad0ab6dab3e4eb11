import type { Answer, Ask, AskOf, CancelReason, Outcome } from "../contract/ask.ts";
import type { AskKind } from "../contract/ask-request.ts";
import type { Json } from "../contract/values.ts";
import type { CallOptions } from "./options.ts";

interface Decided {
  question:
    | {
        status: "answered";
        /** The first question's answer: the chosen labels joined by commas, or else the text. */
        answer: string;
        /** By question id. */
        answers: Record<string, Answer>;
      }
    | { status: "skipped" | "expired" };
  approval: { status: "approved"; arguments: Json; edited: boolean } | { status: "rejected" | "expired" };
  assist: { status: "answered"; text: string };
  secret: { status: "answered" };
  note: { status: "acknowledged" };
}

interface Cancelled {
  status: "cancelled";
  reason: CancelReason;
  /** With the reason `steered`: what to do instead. */
  message?: string;
}

interface Settled<Kind extends AskKind>
  extends Pick<Outcome, "at" | "by" | "via" | "comment" | "summary" | "digest"> {
  id: string;
  kind: Kind;
  /** What the server ignored or changed in the ask as it was sent. */
  warnings: string[];
  /** The API's own resource. */
  ask: AskOf<Kind>;
  /**
   * Sends the receipt: call it once the outcome has reached the model or a checkpoint. For an approved call it
   * is the claim: call it just before running, and do not run if it throws.
   */
  confirm(options?: CallOptions): Promise<void>;
}

/** How an ask ended. Check for the status that you need: a newer server may send others. */
export type AskResult<Kind extends AskKind = AskKind> = Kind extends AskKind
  ? Settled<Kind> & (Decided[Kind] | Cancelled)
  : never;

export type KindOf<Input> = Input extends { kind: infer Kind extends AskKind } ? Kind : "question";

function firstAnswer(ask: Ask): { answer?: string } {
  if (ask.kind !== "question" || ask.status !== "answered") return {};
  const given = ask.outcome?.answers?.[ask.questions[0]?.id ?? ""];
  return { answer: given?.labels?.join(", ") || given?.text || "" };
}

export function resultOf(ask: Ask, confirm: (options?: CallOptions) => Promise<void>): AskResult {
  const { id, kind, status, outcome, warnings } = ask;
  const summary = outcome?.summary ?? `This ask is ${status}. Do not take that as a yes.`;
  return { ...outcome, ...firstAnswer(ask), id, kind, status, summary, warnings, ask, confirm } as AskResult;
}

/**
 * Gives an outcome to `handle`, with its receipt. An approval is claimed first, so that its call runs at most
 * once. Anything else is confirmed afterwards, so that a crash in between loses no answer.
 */
export async function deliver<Result extends AskResult>(
  result: Result,
  handle: (result: Result) => unknown,
  options?: CallOptions,
): Promise<void> {
  const claimsFirst = result.status === "approved";
  if (claimsFirst) await result.confirm(options);
  await handle(result);
  if (!claimsFirst) await result.confirm(options);
}
