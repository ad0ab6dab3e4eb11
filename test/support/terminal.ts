import { createExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished } from "vitest";
import worker from "../../src/index.ts";
import { ORIGIN } from "./workspace.ts";

/** A socket to a session's terminal, or the refusal. */
export async function joinTerminal(client, session, query = "") {
  const headers = { Authorization: `Bearer ${client.token}`, Upgrade: "websocket" };
  const request = new Request(`${ORIGIN}/v1/sessions/${session.id}/terminal${query}`, { headers });
  const response = await worker.fetch(request, env, createExecutionContext());
  const socket = response.webSocket;
  if (!socket) return { status: response.status, body: await response.json() };
  const received = [];
  const peer = {
    status: 101,
    closed: null,
    all: (type) => received.filter((message) => message.type === type),
    send: (message) => socket.send(typeof message === "string" ? message : JSON.stringify(message)),
    close: () => socket.readyState === WebSocket.OPEN && socket.close(1000),
    /** Resolves once the server has dealt with all that was sent, and its replies have come. */
    async settled() {
      const errors = peer.all("error").length;
      const marks = () =>
        peer
          .all("error")
          .slice(errors)
          .filter(({ detail }) => detail.includes("as JSON"));
      peer.send("not JSON");
      await expect.poll(() => peer.closed !== null || marks().length > 0, { interval: 5 }).toBe(true);
    },
  };
  socket.addEventListener("message", ({ data }) => void received.push(JSON.parse(data)));
  socket.addEventListener("close", ({ code }) => {
    peer.closed = code;
  });
  socket.accept();
  onTestFinished(peer.close);
  return peer;
}

/** A new session, with the agent's end of its terminal as `host`. */
export async function attachTerminal(agent, query) {
  const session = await agent.start();
  return { ...session, host: await joinTerminal(agent, session, query) };
}
