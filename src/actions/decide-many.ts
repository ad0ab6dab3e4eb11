import type { Ask } from "../contract/ask.ts";
import { Decision } from "../contract/decision.ts";
import type { DecisionResult, DecisionsInput } from "../contract/decisions.ts";
import { Problem, parse } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import type { Page } from "../contract/values.ts";
import { pendingLike } from "../records/asks.ts";
import { recordsOf } from "../records/database.ts";
import { requireMember } from "../rules/access.ts";
import { alikeTo } from "../rules/ask/alike.ts";
import { viewAsk } from "../rules/ask/view.ts";
import { mayDecide } from "../rules/authority.ts";
import { fullProblem } from "../storage/full.ts";
import { describeError, log } from "../storage/log.ts";
import type { Context } from "./context.ts";
import { submitDecision } from "./decide-ask.ts";
import { readAsk } from "./read-asks.ts";

/** The other pending asks with the same content that the caller may decide, as many as one batch can take. */
export async function listAlike(context: Context, id: string): Promise<Page<Ask>> {
  const member = requireMember(context.actor, "read");
  const ask = await readAsk(context, id);
  const candidates = ask.redacted ? [] : await pendingLike(recordsOf(context.env), member, ask);
  const alike = candidates.filter(alikeTo({ id, content: ask })).filter((other) => mayDecide(other, context));
  return { items: alike.slice(0, limits.decisions - 1).map((other) => viewAsk(other, context)), next: null };
}

async function problemOf({ env }: Context, error: unknown): Promise<Problem> {
  const full = await fullProblem(env, error);
  if (full) return full;
  if (error instanceof Problem) return error;
  log("error", "decision.failed", { error: describeError(error) });
  return new Problem(
    "unavailable",
    "This one may or may not have taken effect. Send it again with the same key.",
  );
}

/** Decides each ask on its own, so that one refusal changes nothing for the others. */
export async function decideMany(
  context: Context,
  { items }: DecisionsInput,
  key?: string,
): Promise<{ items: DecisionResult[] }> {
  requireMember(context.actor, "answer");
  const results = items.map(async ({ askId, decision }): Promise<DecisionResult> => {
    try {
      const ask = await submitDecision(context, askId, parse(Decision, decision), key);
      return { askId, status: ask.status === "pending" ? 202 : 200, ask };
    } catch (error) {
      const { body } = await problemOf(context, error);
      return { askId, status: body.status, problem: body };
    }
  });
  return { items: await Promise.all(results) };
}
