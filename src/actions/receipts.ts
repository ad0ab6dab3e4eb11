import { unseal } from "../auth/sealing.ts";
import type { Ask } from "../contract/ask.ts";
import type { Receipt, ReleasedSecret, ResultInput } from "../contract/decision.ts";
import { limits } from "../contract/limits.ts";
import { requireAgent } from "../rules/access.ts";
import { maskedHead } from "../rules/credentials/mask.ts";
import { sessionEnded } from "../rules/session/lifecycle.ts";
import { sessionOf, sessionOfAsk } from "../stubs.ts";
import { type Context, callerOf } from "./context.ts";
import { secretPurpose } from "./decide-ask.ts";

export function consumeAsk(context: Context, id: string, receipt: Receipt): Promise<Ask> {
  requireAgent(context.actor);
  return sessionOfAsk(context.env, id).consume(id, receipt, callerOf(context));
}

export function recordResult(context: Context, id: string, input: ResultInput): Promise<Ask> {
  requireAgent(context.actor);
  const summary = maskedHead(input.summary?.trim() ?? "", limits.resultChars);
  return sessionOfAsk(context.env, id).recordResult(id, { ...input, summary }, callerOf(context));
}

export async function releaseSecret(
  context: Context,
  id: string,
  sessionId: string,
): Promise<ReleasedSecret> {
  requireAgent(context.actor);
  const { env } = context;
  const home = sessionOfAsk(env, id);
  const run = sessionOf(env, sessionId);
  const claimant = await run.takeSecret(id, callerOf(context));
  const { name, sealed } = await home.release(id, claimant, callerOf(context));
  // If the run ended between those two calls, it did not yet own the secret and so did not erase it.
  const session = await run.inspect();
  if (session?.ending) {
    await home.receive([{ type: "forget_secret", askId: id, owner: sessionId }]);
    throw sessionEnded(session, "Only a running session can take a secret.");
  }
  return { name, value: await unseal(env, secretPurpose(id), sealed) };
}
