import { eq, lt, sql } from "drizzle-orm";
import type { Agent } from "../contract/access.ts";
import { invalid, Problem } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import type { StartedSession, StartInput } from "../contract/session.ts";
import { findAgent } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import { startKeys } from "../records/schema/access.ts";
import { keyReused, type Replayable } from "../rules/idempotency.ts";
import { fingerprint, isSessionId, sessionIdOf } from "../rules/ids.ts";
import type { Start } from "../rules/session/lifecycle.ts";
import { SECOND } from "../rules/time.ts";
import { requireRoom } from "../storage/capacity.ts";
import { sessionOf } from "../stubs.ts";
import { attemptOf, deferred } from "./attempts.ts";
import { type Context, callerOf } from "./context.ts";
import { callingAgent } from "./create-ask.ts";

async function findParent(
  { env }: Context,
  agent: Agent,
  ownId: string,
  parentId: string,
): Promise<Start["parent"]> {
  const parent =
    isSessionId(parentId) && parentId !== ownId ? await sessionOf(env, parentId).inspect() : null;
  const parentAgent = parent && (await findAgent(recordsOf(env), parent.agent.id));
  if (parent?.ending !== null || parentAgent?.operatorId !== agent.operatorId) {
    throw invalid("parentId", "Give the id of another running session whose agent has the same operator.");
  }
  return { id: parent.id, agentId: parent.agent.id };
}

/**
 * A key sent again under another name would reach another object, which has never seen it. So the key
 * is tied to its session first. It is freed if that start is refused, and forgotten after a week.
 */
async function underKey<Result>(
  { env, actor }: Context,
  key: string,
  sessionId: string,
  start: () => Promise<Result>,
): Promise<Result> {
  const db = recordsOf(env);
  const hash = fingerprint(`${actor.id}\n${key}`);
  const now = Date.now();
  const [, [first]] = await db.batch([
    db.delete(startKeys).where(lt(startKeys.createdAt, now - limits.startKeySeconds * SECOND)),
    db
      .insert(startKeys)
      .values({ hash, sessionId, createdAt: now })
      .onConflictDoUpdate({ target: startKeys.hash, set: { sessionId: sql`session_id` } })
      .returning(),
  ]);
  if (first?.sessionId !== sessionId) throw keyReused();
  try {
    return await start();
  } catch (error) {
    const refused = error instanceof Problem && error.code !== "unavailable" && error.code !== "key_reused";
    if (refused) await db.delete(startKeys).where(eq(startKeys.hash, hash));
    throw error;
  }
}

export async function startSession(
  context: Context,
  input: StartInput,
  key?: string,
): Promise<Replayable<StartedSession>> {
  const agent = callingAgent(context);
  requireRoom(context.env, "new");
  const attempt = attemptOf(key, input);
  const name = input.name ?? `run-${fingerprint(attempt.key, 16)}`;
  const id = sessionIdOf(agent.id, name);
  const start: Start = { input, attempt, parent: null, refusal: null };
  try {
    if (input.parentId != null) start.parent = await findParent(context, agent, id, input.parentId);
  } catch (error) {
    start.refusal = deferred(error);
  }
  const identity = { id, name, agent: { id: agent.id, name: agent.name }, solo: false };
  const begin = () => sessionOf(context.env, id).start(identity, start, callerOf(context));
  return key === undefined ? { ...(await begin()), replayed: false } : underKey(context, key, id, begin);
}
