import { createExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished } from "vitest";
import worker from "../../src/index.ts";
import { ORIGIN } from "./workspace.ts";

/** An agent's socket to one of its sessions, or the refusal. */
export async function openSocket(client, session, headers = {}) {
  const request = new Request(`${ORIGIN}/v1/socket?session=${encodeURIComponent(session)}`, {
    headers: { Authorization: `Bearer ${client.token}`, Upgrade: "websocket", ...headers },
  });
  const response = await worker.fetch(request, env, createExecutionContext());
  const socket = response.webSocket;
  if (!socket) return { status: response.status, body: await response.json() };
  let lastId = 0;
  const peer = {
    status: 101,
    closed: null,
    received: [],
    raw: (data) => socket.send(data),
    /** Sends a message, and gives its id. */
    post(message) {
      socket.send(JSON.stringify({ id: ++lastId, ...message }));
      return message.id ?? lastId;
    },
    async replyTo(id) {
      const at = () => peer.received.findIndex((reply) => reply.id === id);
      await expect.poll(at, { interval: 5 }).not.toBe(-1);
      return peer.received.splice(at(), 1)[0];
    },
    send: (message) => peer.replyTo(peer.post(message)),
    /** Sends a wait, and gives its id once the server has dealt with it. */
    async hold(message) {
      const id = peer.post(message);
      await peer.flush();
      return id;
    },
    /** A round trip that checks the key and changes nothing. */
    flush: () => peer.send({ type: "receipt", askId: "none", digest: "none" }),
    close: () => socket.readyState === WebSocket.OPEN && socket.close(1000),
  };
  socket.addEventListener("message", ({ data }) => {
    peer.received.push(data === "pong" ? { id: data } : JSON.parse(data));
  });
  socket.addEventListener("close", ({ code }) => {
    peer.closed = code;
    socket.close(1000);
  });
  socket.accept();
  onTestFinished(peer.close);
  return peer;
}
