// Watching a live terminal, for its benchmark and the chaos test.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { PING_MS, screenOf } from "../../src/rules/screen.ts";
import { call } from "./http.mjs";

/** The session on this task, once its terminal is attached. */
export async function attached({ url, token }, task) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const [session] = (await call(url, "GET", `/v1/sessions?task=${task}`, { token })).items;
    if (session && (await call(url, "GET", `/v1/sessions/${session.id}/terminal`, { token })).attached)
      return session;
  }
  throw new Error("No terminal attached.");
}

/** A watcher's socket, which emits each screen. A stalled one acknowledges none. */
export async function watch({ url, token }, { id }, { stalled = false } = {}) {
  const address = `${url.replace("http", "ws")}/v1/sessions/${id}/terminal`;
  const socket = new WebSocket(address, { headers: { authorization: `Bearer ${token}` } });
  const send = (message) => socket.send(JSON.stringify(message));
  const watcher = Object.assign(new EventEmitter(), { send, rows: [], frames: 0 });
  socket.onmessage = ({ data }) => {
    const { type, id, frame } = JSON.parse(data);
    if (type !== "frame") return;
    watcher.rows = screenOf(frame, watcher.rows).rows;
    watcher.frames++;
    if (!stalled) send({ type: "ack", id });
    watcher.emit("screen");
  };
  await once(socket, "open");
  const pinging = setInterval(send, PING_MS.watcher, { type: "ping" });
  return Object.assign(watcher, { close: () => [clearInterval(pinging), socket.close()] });
}
