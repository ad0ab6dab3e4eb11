import { once } from "node:events";
import { createServer } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { expect } from "vitest";

/** Every string in a value, a line each. Ids and types are among them, which does no harm to a search. */
export function textOf(value) {
  if (typeof value === "string") return value;
  return typeof value === "object" && value !== null ? Object.values(value).map(textOf).join("\n") : "";
}

/** Writes server-sent events, each named by its `type`. */
export function sendEvents(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

/**
 * A model on loopback that says what the test tells it to. A client's `wire` gives its format:
 *
 * - `isTurn(url, body)`: whether this is the conversation. Titles and suggestions are not, and get "ok".
 * - `newInput(body)`: the part of the request that follows the model's last reply.
 * - `send(response, reply, body, url)`, where a reply is `{text}` or `{calls: [{name, input}]}`.
 */
export async function startModel(wire) {
  const waiting = [];
  const server = createServer(async (request, response) => {
    const text = await readAll(request).catch(() => "");
    if (request.method !== "POST" || !text) return response.writeHead(404).end();
    const body = JSON.parse(text);
    const send = (reply) => wire.send(response, reply, body, request.url);
    if (!wire.isTurn(request.url, body)) return send({ text: "ok" });
    const turn = { body, heard: textOf(wire.newInput(body)), send };
    waiting.push(turn);
    // An interrupted client drops its request.
    response.on("close", () => waiting.includes(turn) && waiting.splice(waiting.indexOf(turn), 1));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  /** The request that waits for a reply, once there is one. */
  async function request() {
    await expect
      .poll(() => waiting.length, { message: "The client sent the model nothing" })
      .toBeGreaterThan(0);
    return waiting[0];
  }

  async function reply(what) {
    const turn = await request();
    waiting.shift();
    turn.send(what);
  }

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    request,
    /** What the model has been sent since it last spoke. The request goes on waiting. */
    heard: async () => (await request()).heard,
    isAsked: () => waiting.length > 0,
    /** Ends the turn with this message. */
    say: (text) => reply({ text }),
    call: (name, input, more) => reply({ calls: [{ name, input, ...more }] }),
    callAll: (calls) => reply({ calls }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
