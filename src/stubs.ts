// How to reach each object. Only their types are imported, so objects that call each other form no circle.
import type { Env } from "./env.ts";
import { notFound } from "./rules/access.ts";
import { isAskId, isSessionId, sessionIdOfAsk } from "./rules/ids.ts";
import type { SessionObject } from "./session/object.ts";
import type { Watch } from "./session/waiters.ts";
import { type Parked, park } from "./storage/park.ts";
import { local, type Remote, remote } from "./storage/remote.ts";
import type { TaskObject } from "./task/object.ts";
import type { TerminalObject } from "./terminal/object.ts";
import type { WorkspaceObject } from "./workspace/object.ts";

export const WORKSPACE = "workspace";

function checked(sessionId: string): string {
  if (!isSessionId(sessionId)) throw notFound("session");
  return sessionId;
}

export function homeOfAsk(askId: string): string {
  if (!isAskId(askId)) throw notFound("ask");
  return sessionIdOfAsk(askId);
}

export function sessionOf(env: Env, sessionId: string): Remote<SessionObject> {
  if (env.runningIn?.name === sessionId) return local<SessionObject>(env.runningIn.object, sessionId);
  return remote<SessionObject>(env.SESSIONS, checked(sessionId));
}

export function sessionOfAsk(env: Env, askId: string): Remote<SessionObject> {
  return sessionOf(env, homeOfAsk(askId));
}

export function parkOnSession(env: Env, sessionId: string, watch: Watch): Promise<Parked | null> {
  return park(env.SESSIONS, checked(sessionId), watch);
}

export function taskOf(env: Env, taskId: string): Remote<TaskObject> {
  return remote<TaskObject>(env.TASKS, taskId);
}

export function terminalOf(env: Env, sessionId: string): Remote<TerminalObject> {
  return remote<TerminalObject>(env.TERMINALS, checked(sessionId));
}

export function workspaceOf(env: Env): Remote<WorkspaceObject> {
  if (env.runningIn?.name === WORKSPACE) return local<WorkspaceObject>(env.runningIn.object, WORKSPACE);
  return remote<WorkspaceObject>(env.WORKSPACE, WORKSPACE);
}
