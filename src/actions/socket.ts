import type { Ask } from "../contract/ask.ts";
import { Problem } from "../contract/errors.ts";
import type { Timeline } from "../contract/session.ts";
import type { SocketWait } from "../contract/socket.ts";
import { requireAgent } from "../rules/access.ts";
import { sessionIdOf } from "../rules/ids.ts";
import type { Peer } from "../session/sockets.ts";
import { requireRoom } from "../storage/capacity.ts";
import { requestSocket } from "../storage/park.ts";
import { homeOfAsk } from "../stubs.ts";
import { type Context, justRevoked } from "./context.ts";
import { readTimeline } from "./feed.ts";
import { readAsk } from "./read-asks.ts";

/** Hands the agent a socket that its session holds. */
export async function openSocket(context: Context, name: string, upgrade: boolean): Promise<Response> {
  const { env, actor, origin, credential } = context;
  const id = sessionIdOf(requireAgent(actor).id, name);
  if (!credential) throw justRevoked();
  if (!upgrade) {
    throw new Problem(
      "upgrade_required",
      "Open this as a WebSocket. If you did, a proxy dropped the Upgrade header; long-polls need none.",
    );
  }
  requireRoom(env, "new");
  const peer: Peer = { session: { id, name }, key: credential, reader: { actor, origin } };
  const response = await requestSocket(env.SESSIONS, id, { peer });
  if (!response.webSocket) throw justRevoked();
  return response;
}

/** What a socket on this session is waiting for, or null if it has yet to happen. */
export async function readAwaited(
  context: Context,
  sessionId: string,
  wait: SocketWait,
): Promise<Ask | Timeline | null> {
  if (wait.type === "events") {
    const { after, limit, peek } = wait;
    const page = await readTimeline(context, sessionId, { after, limit, peek, wait: 0 });
    return page.after > after || page.ended ? page : null;
  }
  if (homeOfAsk(wait.askId) !== sessionId) {
    const detail = "This ask belongs to another session. Wait on that session's socket, or over HTTP.";
    throw new Problem("invalid", detail, { reason: "other_session" });
  }
  const ask = await readAsk(context, wait.askId);
  return ask.status === "pending" ? null : ask;
}
