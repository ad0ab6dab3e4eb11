import type { SocketInput, SocketReply } from "../contract/socket.ts";
import { openWebSocket } from "./web-socket.ts";

type WithoutId<Message> = Message extends unknown ? Omit<Message, "id"> : never;

/** A request as the agent socket would carry it, and the name of the session whose socket that is. */
export interface SocketRequest {
  session: string;
  message: WithoutId<SocketInput>;
}

export function over(
  session: string | undefined,
  message: SocketRequest["message"],
): SocketRequest | undefined {
  return session ? { session, message } : undefined;
}

interface Settings {
  url: string;
  key: string;
  pingMs: number;
  timeoutMs: number;
}

/** A wait is no use to anyone while its socket is opening. */
const CONNECT_MS = 3000;
/** After a socket fails, requests go by HTTP for this long. */
const PAUSE_MS = 60_000;
/** An idle socket is kept for the next request, but only for a moment if that keeps the process alive. */
const IDLE_MS = { unreferenced: 5000, referenced: 50 };
/** The session sleeps through pings. Sending the waits again shows its page that the run is still there. */
const PINGS_PER_RESEND = 10;
/** At three bytes each, fewer than the 1 MiB of one message. */
const MOST_CHARS = 300_000;

const isWait = ({ type }: SocketRequest["message"]) => type === "wait" || type === "events";

/** One WebSocket, from its opening until it is idle or fails. */
class Connection {
  readonly #socket: WebSocket;
  readonly #settings: Settings;
  readonly #onEnd: (failed: boolean) => void;
  readonly #pending = new Map<
    number,
    { text: string; waits: boolean; finish(reply: SocketReply | null): void }
  >();
  readonly #isUnreferenced: () => boolean;
  #lastId = 0;
  #ended = false;
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #idle: ReturnType<typeof setTimeout> | undefined;
  #pinging: ReturnType<typeof setInterval> | undefined;

  /** Throws in a runtime that has no WebSocket, or whose WebSocket cannot send a header. */
  constructor(settings: Settings, session: string, onEnd: (failed: boolean) => void) {
    const url = new URL(`${settings.url.replace(/^http/, "ws")}/v1/socket`);
    url.searchParams.set("session", session);
    const { socket, isUnreferenced } = openWebSocket(url, { authorization: `Bearer ${settings.key}` });
    this.#socket = socket;
    this.#settings = settings;
    this.#onEnd = onEnd;
    this.#isUnreferenced = isUnreferenced;
    this.#expectReply(Math.min(CONNECT_MS, settings.timeoutMs));
    this.#socket.addEventListener("open", () => {
      this.#heard();
      for (const { text } of this.#pending.values()) this.#write(text);
    });
    this.#socket.addEventListener("message", ({ data }) => this.#receive(data));
    for (const event of ["close", "error"] as const)
      this.#socket.addEventListener(event, () => this.#end(true));
  }

  /** Null if the socket could not carry it there and back. */
  send(message: SocketRequest["message"], signal?: AbortSignal): Promise<SocketReply | null> {
    const id = ++this.#lastId;
    const text = JSON.stringify({ ...message, id });
    if (text.length > MOST_CHARS) return Promise.resolve(null);
    return new Promise((resolve) => {
      const waits = isWait(message);
      const giveUp = () => {
        if (waits) this.#write(JSON.stringify({ id, type: "abort" }));
        finish(null);
      };
      const late = waits ? undefined : setTimeout(() => this.#end(true), this.#settings.timeoutMs);
      const finish = (reply: SocketReply | null) => {
        clearTimeout(late);
        signal?.removeEventListener("abort", giveUp);
        this.#pending.delete(id);
        if (this.#pending.size === 0) this.#rest();
        resolve(reply);
      };
      signal?.addEventListener("abort", giveUp);
      if (this.#pending.size === 0) this.#work();
      this.#pending.set(id, { text, waits, finish });
      this.#write(text);
    });
  }

  #write(text: string): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
  }

  #receive(data: unknown): void {
    this.#heard();
    if (data === "pong") return;
    try {
      const reply: SocketReply = JSON.parse(String(data));
      if (typeof reply.id === "number") this.#pending.get(reply.id)?.finish(reply);
      else this.#end(true);
    } catch {
      this.#end(true);
    }
  }

  /** While a request is out, this timer is what keeps the process alive. */
  #work(): void {
    clearTimeout(this.#idle);
    let pings = 0;
    this.#pinging = setInterval(() => {
      if (++pings % PINGS_PER_RESEND === 0)
        for (const { text, waits } of this.#pending.values()) if (waits) this.#write(text);
      this.#write("ping");
      this.#expectReply(this.#settings.timeoutMs);
    }, this.#settings.pingMs);
  }

  #rest(): void {
    clearInterval(this.#pinging);
    this.#heard();
    if (this.#socket.readyState !== WebSocket.OPEN) this.#end(false);
    if (this.#ended) return;
    const ms = this.#isUnreferenced() ? IDLE_MS.unreferenced : IDLE_MS.referenced;
    const timer = setTimeout(() => this.#end(false), ms);
    // Outside Node a timer is a number, and keeps nothing alive.
    if (this.#isUnreferenced()) timer.unref?.();
    this.#idle = timer;
  }

  #expectReply(ms: number): void {
    this.#deadline ??= setTimeout(() => this.#end(true), ms);
  }

  #heard(): void {
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
  }

  #end(failed: boolean): void {
    if (this.#ended) return;
    this.#ended = true;
    clearTimeout(this.#idle);
    this.#onEnd(failed);
    for (const { finish } of this.#pending.values()) finish(null);
    this.#socket.close();
  }
}

/** An agent's sockets, one for each session in which it waits. All that they carry is safe to send again by HTTP. */
export class Sockets {
  readonly #settings: Settings;
  readonly #open = new Map<string, Connection>();
  #pausedUntil = 0;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Null means that the request must go by HTTP. Only a wait is worth opening a socket for. */
  async send({ session, message }: SocketRequest, signal?: AbortSignal): Promise<SocketReply | null> {
    const connection = this.#open.get(session) ?? (isWait(message) ? this.#connect(session) : undefined);
    const reply = (await connection?.send(message, signal)) ?? null;
    // A socket takes only so many waits, and only for its own session's asks.
    return isWait(message) && reply?.status === 422 ? null : reply;
  }

  #connect(session: string): Connection | undefined {
    if (Date.now() < this.#pausedUntil) return undefined;
    try {
      const connection = new Connection(this.#settings, session, (failed) => {
        this.#open.delete(session);
        if (failed) this.#pausedUntil = Date.now() + PAUSE_MS;
      });
      this.#open.set(session, connection);
      return connection;
    } catch {
      this.#pausedUntil = Number.POSITIVE_INFINITY;
      return undefined;
    }
  }
}
