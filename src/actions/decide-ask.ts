import { forgetKnownAgents } from "../auth/identity.ts";
import { keyedFingerprint, seal } from "../auth/sealing.ts";
import type { Ask } from "../contract/ask.ts";
import { compactJson } from "../contract/compact-json.ts";
import type { CancelInput, Decision } from "../contract/decision.ts";
import { invalid, Problem } from "../contract/errors.ts";
import { isBlank, type Json } from "../contract/values.ts";
import { recordsOf } from "../records/database.ts";
import { entitledNames } from "../records/members.ts";
import { isEntitled } from "../rules/access.ts";
import type { DecisionRequest } from "../rules/ask/decide.ts";
import { textsOf } from "../rules/ask/resolution.ts";
import { refuseCredentials, textOfEdit } from "../rules/credentials/check.ts";
import { isSessionId } from "../rules/ids.ts";
import { LARGE_CHARS } from "../rules/large-calls.ts";
import { sessionOf, sessionOfAsk } from "../stubs.ts";
import { attemptOf } from "./attempts.ts";
import { type Context, callerOf, refreshed } from "./context.ts";
import { readAsk } from "./read-asks.ts";

/** A shorter value, such as "1" or "true", may be in a comment by chance. */
const SHORTEST_RECOGNISED = 6;

export const secretPurpose = (askId: string): string => `secret:${askId}`;

/** Tells someone who may read an ask, but not decide it, who can. */
async function namingWhoCan(context: Context, id: string, deciding: Promise<Ask>): Promise<Ask> {
  try {
    return await deciding;
  } catch (error) {
    if (!(error instanceof Problem && error.body.reason === "not_entitled")) throw error;
    if (context.actor.type === "guest") throw error;
    const { agent, route } = await readAsk(context, id);
    if (route || isEntitled(context.actor, agent.id)) throw error;
    const names = await entitledNames(recordsOf(context.env), agent.id);
    throw Problem.from({ ...error.body, detail: `${error.message} These people can: ${names.join(", ")}.` });
  }
}

/** Each pass over a very large edit takes tens of milliseconds, so other requests get a turn between them. */
async function yieldIfLarge(edit: Json): Promise<void> {
  if (compactJson(edit).length > LARGE_CHARS) await scheduler.wait(1);
}

async function refuseCredentialsIn(context: Context, id: string, decision: Decision): Promise<void> {
  const texts = textsOf(decision);
  if (decision.action === "approve" && decision.arguments !== undefined) {
    const edit = decision.arguments;
    await yieldIfLarge(edit);
    const ask = await readAsk(context, id);
    await yieldIfLarge(edit);
    if (ask.kind === "approval") texts.arguments = await textOfEdit(ask.tool.arguments, edit);
    await yieldIfLarge(edit);
  }
  await refuseCredentials(texts);
}

/** The calling agent's own session, if it is running and the agent may answer its children. */
async function answeringParent(context: Context, sessionId: string | undefined): Promise<string | null> {
  if (sessionId === undefined) return null;
  if (!context.agent) throw invalid("sessionId", "Only a parent agent gives its session. Leave it out.");
  if (!context.agent.mayAnswerChildren || !isSessionId(sessionId)) return null;
  const session = await sessionOf(context.env, sessionId).inspect();
  return session?.agent.id === context.agent.id && session.ending === null ? sessionId : null;
}

/** A secret's value is sealed here, so that no object, log or outbox ever holds it in the clear. */
async function withoutSecret(
  { env }: Context,
  id: string,
  decision: Decision,
  key?: string,
): Promise<Pick<DecisionRequest, "decision" | "attempt" | "sealed">> {
  if (decision.action !== "provide") return { decision, attempt: attemptOf(key, decision), sealed: null };
  const { value } = decision;
  if (isBlank(value)) throw invalid("value", "The secret cannot be blank.");
  if (value.includes("\0") || !value.isWellFormed())
    throw invalid("value", "The secret must be text that an environment variable can hold.");
  if (value.trim().length >= SHORTEST_RECOGNISED && decision.comment?.includes(value.trim())) {
    throw new Problem(
      "credential_in_text",
      "The comment repeats the secret, and a model would read it. Remove it.",
      {
        errors: [{ path: "comment", message: "This holds the secret's value. Remove it." }],
      },
    );
  }
  return {
    decision: { ...decision, value: "" },
    attempt: attemptOf(key, { ...decision, value: keyedFingerprint(env, `${id}:${value}`) }),
    sealed: await seal(env, secretPurpose(id), value),
  };
}

export async function submitDecision(
  given: Context,
  id: string,
  decision: Decision,
  key?: string,
): Promise<Ask> {
  const context = given.agent ? await refreshed(given) : given;
  const session = sessionOfAsk(context.env, id);
  await refuseCredentialsIn(context, id, decision);
  const request = {
    ...(await withoutSecret(context, id, decision, key)),
    asParent: await answeringParent(context, decision.sessionId),
  };
  const ask = await session.decide(id, request, callerOf(context), context.settings.toolPolicy);
  if (decision.action === "approve" && decision.remember) forgetKnownAgents();
  return ask;
}

/** Answering, through any door. An ask that comes back `pending` awaits review, its undo time or its quorum. */
export function decideAsk(context: Context, id: string, decision: Decision, key?: string): Promise<Ask> {
  return namingWhoCan(context, id, submitDecision(context, id, decision, key));
}

export function undoDecision(context: Context, id: string): Promise<Ask> {
  return sessionOfAsk(context.env, id).undo(id, callerOf(context));
}

export function revokeAsk(context: Context, id: string): Promise<Ask> {
  return sessionOfAsk(context.env, id).revoke(id, callerOf(context));
}

export async function askBack(context: Context, id: string, text: string): Promise<Ask> {
  await refuseCredentials({ text });
  return sessionOfAsk(context.env, id).askBack(id, text, callerOf(context));
}

/** The agent withdraws its ask, or a member calls it off. */
export async function cancelAsk(context: Context, id: string, { comment }: CancelInput = {}): Promise<Ask> {
  await refuseCredentials({ comment });
  return namingWhoCan(context, id, sessionOfAsk(context.env, id).callOff(id, comment, callerOf(context)));
}
