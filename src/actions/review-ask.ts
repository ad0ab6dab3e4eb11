import { identifyMember } from "../auth/identity.ts";
import type { Ask } from "../contract/ask.ts";
import type { ReviewInput } from "../contract/decision.ts";
import { Problem } from "../contract/errors.ts";
import { findAgent } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import { requireAdmin } from "../rules/access.ts";
import { denialOf, effectOfDeciding } from "../rules/authority.ts";
import { sessionOfAsk } from "../stubs.ts";
import { type Context, callerOf } from "./context.ts";
import { readAsk } from "./read-asks.ts";

async function authorStillEntitled(context: Context, ask: Ask): Promise<boolean> {
  const { env } = context;
  const author = ask.heldAnswer?.by;
  if (!author) return false;
  if (author.type === "guest") return true;
  if (author.type === "agent") {
    const parent = await findAgent(recordsOf(env), author.id);
    return parent?.revokedAt === null && parent.mayAnswerChildren;
  }
  const member = await identifyMember(env, author.id, "answer");
  const audience = { agentId: ask.agent.id, route: ask.route };
  return member !== null && !denialOf({ ...context, ...member }, audience, effectOfDeciding(ask.kind));
}

/** An admin passes or refuses the question or the answer that is held. */
export async function reviewAsk(
  context: Context,
  id: string,
  { action, version }: ReviewInput,
): Promise<Ask> {
  requireAdmin(context.actor, "answer");
  const held = await readAsk(context, id);
  const passingAnswer = action === "pass" && held.held === "answer";
  const authorEntitled = passingAnswer && (await authorStillEntitled(context, held));
  const verdict = { action, version: version ?? held.version, authorEntitled };
  const ask = await sessionOfAsk(context.env, id).review(id, verdict, callerOf(context));
  if (passingAnswer && !authorEntitled) {
    const name = held.heldAnswer?.by.name;
    throw new Problem(
      "forbidden",
      `${name} may no longer answer this agent, so the answer was dropped. The question is open again.`,
    );
  }
  return ask;
}

/** Erases an ask's content from every store. Who decided, when and how remain. */
export function redactAsk(context: Context, id: string): Promise<Ask> {
  requireAdmin(context.actor, "admin");
  return sessionOfAsk(context.env, id).redact(id, callerOf(context));
}
