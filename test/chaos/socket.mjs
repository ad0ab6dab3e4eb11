import { once } from "node:events";
import WebSocket from "ws";
import { bodyOf } from "./load.mjs";

/** An agent on the agent socket, which connects again and sends again whatever has no reply. */
export function agentSocket(load, session) {
  const { url, key } = load.server;
  const address = `${url.replace("http", "ws")}/v1/socket?session=${session}`;
  let socket;
  let lastId = 0;

  async function exchange(message) {
    if (socket?.readyState !== WebSocket.OPEN) {
      socket = new WebSocket(address, { headers: { authorization: `Bearer ${key}` } });
      socket.on("error", () => {});
      await once(socket, "open");
    }
    socket.send(JSON.stringify({ ...message, id: ++lastId }));
    return new Promise((resolve, reject) => {
      socket.once("close", reject).once("message", (data) => {
        socket.off("close", reject);
        resolve(JSON.parse(data));
      });
    });
  }

  return {
    /** One message at a time. */
    async send(step, message) {
      const waits = message.type === "wait";
      return bodyOf(step, await load.persist(step, () => exchange(message), { waits }));
    },
    /** With no closing handshake. */
    cut: () => socket?.terminate(),
  };
}
