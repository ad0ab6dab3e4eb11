import type { Env } from "../env.ts";
import { notFound } from "../rules/access.ts";
import { isAskId, isSessionId, sessionIdOfAsk } from "../rules/ids.ts";
import { type Parked, park } from "../storage/park.ts";
import { type Remote, remote } from "../storage/remote.ts";
import type { SessionObject } from "./object.ts";
import type { Watch } from "./waiters.ts";

function checked(sessionId: string): string {
  if (!isSessionId(sessionId)) throw notFound("session");
  return sessionId;
}

export function homeOfAsk(askId: string): string {
  if (!isAskId(askId)) throw notFound("ask");
  return sessionIdOfAsk(askId);
}

export function sessionOf(env: Env, sessionId: string): Remote<SessionObject> {
  return remote<SessionObject>(env.SESSIONS, checked(sessionId));
}

export function sessionOfAsk(env: Env, askId: string): Remote<SessionObject> {
  return sessionOf(env, homeOfAsk(askId));
}

export function parkOnSession(env: Env, sessionId: string, watch: Watch): Promise<Parked | null> {
  return park(env.SESSIONS, checked(sessionId), watch);
}
