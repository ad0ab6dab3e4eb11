import { consumeAsk } from "../actions/receipts.ts";
import type { Ask, AskOf, Outcome } from "../contract/ask.ts";
import { Problem } from "../contract/errors.ts";
import { UNCLAIMED } from "../contract/mcp.ts";
import { randomChars } from "../rules/ids.ts";
import type { Call } from "./call.ts";
import type { Reply } from "./tool.ts";

const newClaim = () => randomChars(16);

const callWait = (id: string, claim?: string) => `call \`wait\` with ${JSON.stringify({ id, claim })}`;

const SECRET_ROUTE =
  "A program that is running cannot receive it. Finish what you can and end your turn: " +
  "`holdpoint run` starts you again with the variable set.";

function pending(call: Call, ask: Ask, given: string | undefined): Reply {
  const claim = ask.kind === "approval" ? (given ?? newClaim()) : undefined;
  let next = `Do not ask again, and do not assume an answer: ${callWait(ask.id, claim)}, as often as it takes.`;
  if (ask.kind === "approval") next = `Do not run the call yet. ${next}`;
  if (ask.kind === "approval" && ask.blocksTask)
    next += " Or save your work and end your turn: the task's next run is told of the decision.";
  if (ask.kind === "secret") next = SECRET_ROUTE;
  if (ask.kind === "assist") next = "Stop here, and end your turn. A later run gets the answer.";
  if (ask.kind === "question" && !ask.blocking) {
    const { name } = ask.session;
    const how = call.session === name ? "" : ` that gives "session": ${JSON.stringify(name)}`;
    next = `Go on working. The answer will come with the result of a later call${how}, or ${callWait(ask.id)}.`;
  }
  return { status: "pending", message: `Pending: nobody has decided yet. ${next}`, ask, facts: { claim } };
}

function alreadyUsed(ask: Ask): Reply {
  const message =
    "This approval was already taken, so the call may have run. Do not run it now. " +
    "If it has not run and must, request approval again.";
  return { status: "already_used", message, ask };
}

function revoked(ask: Ask): Reply {
  const message =
    "This call is not approved: a person took the approval back, or stopped or redirected the run. " +
    "Do not run it. If you still need it after reading any news, request approval again.";
  return { status: "revoked", message, ask };
}

/**
 * An approval goes to one claim. A caller that holds its claim can repeat a call whose reply it lost. One that
 * holds none and has parked may be gone, so it is given a claim to come back with.
 */
async function approved(
  call: Call,
  ask: AskOf<"approval">,
  outcome: Outcome,
  given: string | undefined,
): Promise<Reply> {
  if (ask.revokedAt) return revoked(ask);
  if (given === undefined && call.parked) {
    // A retry of this call claims under its key too, so the two cannot shut each other out.
    const claim = call.key ?? newClaim();
    const message = `${outcome.summary}\n\nDo not run it yet. To take the approval, ${callWait(ask.id, claim)}.`;
    return { status: UNCLAIMED, message, ask, facts: { claim } };
  }
  try {
    await consumeAsk(call.context, ask.id, {
      digest: outcome.digest,
      claim: given ?? call.key ?? newClaim(),
    });
  } catch (error) {
    const code = error instanceof Problem ? error.code : undefined;
    if (code === "approval_revoked") return revoked(ask);
    if (code === "already_consumed") return alreadyUsed(ask);
    throw error;
  }
  const again =
    ask.delivery === "consumed" ? " You have taken it before: if you ran it then, do not again." : "";
  const leave = `Run ${ask.tool.name} now, once, with exactly these arguments: ${JSON.stringify(outcome.arguments)}`;
  const { arguments: args, edited, comment } = outcome;
  const message = `${outcome.summary}${again}\n\n${leave}`;
  return { status: "approved", message, ask, facts: { arguments: args, edited, comment } };
}

/** The model meant to drop the ask, so an approval is not taken for it, and must not read as leave to run. */
export async function tellTooLate(call: Call, ask: Ask): Promise<Reply> {
  if (ask.status !== "approved" || ask.revokedAt) return tellOf(call, ask);
  if (ask.delivery === "consumed") return alreadyUsed(ask);
  const message =
    "It was approved before you withdrew it. Do not run the call on this result. " +
    `If you no longer need it, do nothing. If you do, ${callWait(ask.id)}.`;
  return { status: "too_late", message, ask };
}

export const tellOfNote = (ask: Ask): Reply => ({
  status: "sent",
  message: "The note is sent, and nobody replies to one. Go on.",
  ask,
});

/** What a model is told of an ask. `claim` is the one that an earlier result gave it. */
export async function tellOf(call: Call, ask: Ask, claim?: string): Promise<Reply> {
  const { outcome, status } = ask;
  if (outcome === null) return pending(call, ask, claim);
  if (ask.kind === "approval" && status === "approved") return approved(call, ask, outcome, claim);
  const { summary, answers, text, comment, reason } = outcome;
  const message = ask.kind === "secret" && status === "answered" ? `${summary} ${SECRET_ROUTE}` : summary;
  return { status, message, ask, facts: { answers, text, comment, reason } };
}
