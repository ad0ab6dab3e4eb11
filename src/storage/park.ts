import { withStub } from "./remote.ts";
import { within } from "./timing.ts";

const WATCH = "Holdpoint-Watch";

/** The Worker's end of a hibernatable socket to an object. */
export interface Parked {
  /** The object's next message, or null if the time ran out or the socket dropped. */
  next(ms: number): Promise<string | null>;
  close(): void;
}

/** Asks an object for a socket. It answers 101, or 204 if there is nothing to wait for. */
export function requestSocket(
  namespace: DurableObjectNamespace,
  name: string,
  watch: unknown,
): Promise<Response> {
  const headers = { Upgrade: "websocket", [WATCH]: encodeURIComponent(JSON.stringify(watch)) };
  return withStub(namespace, name, (stub) => stub.fetch("https://object/", { headers }));
}

/** Waits in the Worker, so that the object can sleep. Null means that there is nothing to wait for. */
export async function park(
  namespace: DurableObjectNamespace,
  name: string,
  watch: unknown,
): Promise<Parked | null> {
  const socket = (await requestSocket(namespace, name, watch)).webSocket;
  if (!socket) return null;
  const message = new Promise<string | null>((resolve) => {
    socket.addEventListener("message", ({ data }) => resolve(String(data)));
    socket.addEventListener("close", () => resolve(null));
    socket.addEventListener("error", () => resolve(null));
  });
  socket.accept();
  return { next: (ms) => within(ms, message, null), close: () => hangUp(socket) };
}

export function watchOf<Watch>(request: Request): Watch {
  return JSON.parse(decodeURIComponent(request.headers.get(WATCH) ?? ""));
}

export function acceptSocket(state: DurableObjectState, tags: string[], attachment?: unknown): Response {
  const { 0: client, 1: server } = new WebSocketPair();
  state.acceptWebSocket(server, tags);
  if (attachment !== undefined) server.serializeAttachment(attachment);
  return new Response(null, { status: 101, webSocket: client });
}

export function openSockets(state: DurableObjectState, tag: string): WebSocket[] {
  return state.getWebSockets(tag).filter((socket) => socket.readyState === WebSocket.OPEN);
}

/** A reader that has gone reads again when it comes back, so a failed send loses nothing. */
export function trySend(socket: WebSocket, message: string): void {
  try {
    socket.send(message);
  } catch {}
}

export function hangUp(socket: WebSocket, code = 1000, reason?: string): void {
  try {
    socket.close(code, reason);
  } catch {
    // The other end closed first.
  }
}
