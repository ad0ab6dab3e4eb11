// The agent socket's door. It runs inside the session's object, and calls the same actions as the routes.

import { type Context, keyContext } from "../actions/context.ts";
import { createAsk } from "../actions/create-ask.ts";
import { consumeAsk } from "../actions/receipts.ts";
import { readAwaited } from "../actions/socket.ts";
import { parse } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import { MessageId, SocketMessage, type SocketReply, type SocketWait } from "../contract/socket.ts";
import type { Env } from "../env.ts";
import { problemOf } from "../http/app.ts";
import { tooLarge } from "../http/body.ts";
import { newId } from "../rules/ids.ts";
import { isObject } from "../rules/is-object.ts";
import { decode, parseJsonText } from "../rules/json.ts";
import { printJson } from "../rules/large-calls.ts";
import { refuseManyValues } from "../rules/many-values.ts";
import { unstringified } from "../rules/repair/coerce.ts";
import type { Connection, SocketDoor } from "../session/sockets.ts";
import { requests, requireRoom } from "../storage/capacity.ts";
import { log } from "../storage/log.ts";

function textOf(data: string | ArrayBuffer): string {
  if (Buffer.byteLength(data) > limits.bodyBytes) throw tooLarge(limits.bodyBytes);
  return typeof data === "string" ? data : decode(new Uint8Array(data));
}

function messageIn(text: string): SocketMessage {
  const message = parseJsonText(text, { bodyAt: ["ask"] });
  // An ask's own values are counted as it is repaired, as they are over HTTP.
  refuseManyValues(isObject(message) ? { ...message, ask: null } : message);
  return parse(SocketMessage, message);
}

/** The id of a message that was refused, so that its sender knows which. */
function idIn(text: string): number | null {
  try {
    return MessageId.parse(JSON.parse(text).id);
  } catch {
    return null;
  }
}

/** The key is checked for every message and every push, as it is for every request. */
function contextOf(env: Env, { peer }: Connection): Promise<Context> {
  return keyContext({ env, via: "api", origin: peer.reader.origin }, peer.key.hash);
}

function reply(connection: Connection, message: SocketReply): void {
  connection.send(printJson(message));
}

async function refuse(env: Env, connection: Connection, id: number | null, error: unknown): Promise<void> {
  const requestId = newId("req");
  const { body, code, retryAfter } = await problemOf(error, { env, get: () => requestId });
  log(body.status >= 500 ? "error" : "info", "socket.refused", { requestId, status: body.status, code });
  reply(connection, { id, status: body.status, body, retryAfter });
  if (code === "unauthenticated") connection.closeAsRevoked();
}

/** Replies to a wait that the socket holds, if there is anything to say yet. */
async function answerWait(
  env: Env,
  connection: Connection,
  wait: SocketWait,
  { parked, outcome }: { parked: boolean; outcome?: string },
): Promise<void> {
  try {
    const context = { ...(await contextOf(env, connection)), parked, silent: !connection.isLive };
    if (!connection.waits.includes(wait)) return;
    const read = wait.type === "events" && context.silent ? { ...wait, peek: true } : wait;
    const awaited = outcome ?? (await readAwaited(context, connection.peer.session.id, read));
    if (awaited === null || !connection.release(wait)) return;
    connection.send(`{"id":${wait.id},"status":200,"body":${outcome ?? printJson(awaited)}}`);
  } catch (error) {
    if (connection.release(wait)) await refuse(env, connection, wait.id, error);
  }
}

function inSession(given: unknown, name: string): unknown {
  const { value: ask } = unstringified({ value: given, written: "", repaired: "" });
  return isObject(ask) ? { ...ask, session: ask.session ?? name } : given;
}

async function handle(env: Env, connection: Connection, message: SocketMessage): Promise<void> {
  const { id } = message;
  switch (message.type) {
    case "ask": {
      const ask = inSession(message.ask, connection.peer.session.name);
      const { value, replayed } = await createAsk(await contextOf(env, connection), ask, message.key);
      return reply(connection, { id, status: replayed ? 200 : 201, body: value });
    }
    case "receipt": {
      const { askId, digest, claim } = message;
      const body = await consumeAsk(await contextOf(env, connection), askId, { digest, claim });
      return reply(connection, { id, status: 200, body });
    }
    case "wait":
    case "events":
      // Held before it is read, so that no change can fall between the two.
      connection.hold(message);
      return answerWait(env, connection, message, { parked: false });
    case "abort":
      for (const wait of connection.waits) if (wait.id === id) connection.release(wait);
  }
}

export const socketDoor: SocketDoor = {
  async receive(env, connection, data) {
    if (connection.isDismissed) return;
    const release = requests.hold();
    let text = "";
    try {
      text = textOf(data);
      requireRoom(env, "any");
      await handle(env, connection, messageIn(text));
    } catch (error) {
      await refuse(env, connection, idIn(text), error);
    }
    release();
  },
  wake: (env, connection, wait, outcome) => answerWait(env, connection, wait, { parked: true, outcome }),
};
