import { Problem } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import type { Session } from "../contract/session.ts";
import type { TerminalQuery, TerminalStatus } from "../contract/terminal.ts";
import { actOf, notFound, requireWholeWorkspace } from "../rules/access.ts";
import { audienceOfSession } from "../rules/audience.ts";
import { denialOf, effects } from "../rules/authority.ts";
import { requireTypable, typingRefused } from "../rules/terminal.ts";
import { requestSocket } from "../storage/park.ts";
import { terminalOf } from "../stubs.ts";
import { wasAttached } from "../terminal/audit.ts";
import type { Joining } from "../terminal/object.ts";
import type { Context } from "./context.ts";
import { readSession } from "./sessions.ts";

const DETACHED = { attached: false, watchOnly: false, watchers: 0 };

const factsOf = ({ id, task, agent }: Session) => ({ id, task, agentId: agent.id });

/** Whether a session that the caller has read has a terminal, be it connected just now or not. */
export async function hasTerminal({ env }: Context, session: Session): Promise<boolean> {
  return session.status !== "ended" && wasAttached(env, session.id);
}

export async function readTerminal(context: Context, id: string): Promise<TerminalStatus> {
  const session = await readSession(context, id);
  return (await hasTerminal(context, session)) ? terminalOf(context.env, id).status() : DETACHED;
}

/** A socket: the session's agent attaches its terminal by it, and an entitled member watches. */
export async function joinTerminal(context: Context, id: string, query: TerminalQuery): Promise<Response> {
  const { actor, via, credential, env } = context;
  requireWholeWorkspace(actor);
  if (!credential) throw new Problem("forbidden", "A terminal needs a key, a token or a signed-in browser.");
  const session = await readSession(context, id);
  if (session.status === "ended") throw new Problem("session_ended", "This session has ended.");
  const role = actor.type === "agent" ? "host" : "watcher";
  const joining: Joining = { role, session: factsOf(session), via, credential, watchOnly: query.watchOnly };
  const response = await requestSocket(env.TERMINALS, id, joining);
  if (response.webSocket) return response;
  if (response.status !== 429)
    throw new Problem("unauthenticated", "This key or token has just been revoked.");
  throw new Problem(
    "too_many_watchers",
    `This terminal has ${limits.terminalWatchers} watchers. Try again when one has left.`,
  );
}

export async function typeInTerminal(context: Context, id: string, text: string): Promise<void> {
  const session = await readSession(context, id);
  const denial = denialOf(context, audienceOfSession(session), effects.type);
  if (denial) throw denial === "hidden" ? notFound("session") : typingRefused(denial, context);
  if (!(await hasTerminal(context, session))) requireTypable(DETACHED);
  await terminalOf(context.env, id).type(text, actOf(context), factsOf(session));
}
