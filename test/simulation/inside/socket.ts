// An agent's end of its socket, which a fault may cut at any step of an exchange.
import { within } from "../../../src/storage/timing.ts";
import { striking } from "./faults.ts";
import { must, STRANDED } from "./guarantees.ts";
import { request } from "./http.ts";

/** In place of the reply to a message whose socket dropped. Like a 503, it says only to send it again. */
const DROPPED = { status: 503, text: "", body: { code: "unavailable" }, dropped: true };

class Connection {
  isOpen = true;
  #closed = Promise.withResolvers();
  #replies = new Map();
  #sent = 0;

  constructor(socket) {
    this.socket = socket;
    this.closed = this.#closed.promise;
    socket.addEventListener("message", ({ data }) => {
      const { id, status, body } = JSON.parse(data);
      this.#replies.get(id)({ status, body, text: data });
    });
    for (const type of ["close", "error"]) socket.addEventListener(type, () => this.cut());
    socket.accept();
  }

  cut() {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.#closed.resolve(DROPPED);
    this.socket.close(1000);
  }

  /** A cut comes before the message leaves, while the server works on it, or as its reply arrives. */
  async exchange(message) {
    const cut = striking("cut")?.step;
    if (cut === "unsent") this.cut();
    if (!this.isOpen) return DROPPED;
    const { promise, resolve } = Promise.withResolvers();
    this.#replies.set(++this.#sent, resolve);
    this.socket.send(JSON.stringify({ id: this.#sent, ...message }));
    if (cut === "sent") this.cut();
    const reply = await Promise.race([promise, this.closed]);
    if (cut === "answered") this.cut();
    return cut ? DROPPED : reply;
  }
}

/** One session's socket under one key. It opens again whenever it is needed. */
export class AgentSocket {
  connection = null;

  constructor(run, key, session) {
    Object.assign(this, { run, key, session });
  }

  async #connect() {
    const headers = { Upgrade: "websocket" };
    const response = await request(this.run.env, this.key.secret, `/socket?session=${this.session}`, {
      headers,
    });
    this.run.count(`socket opened ${response.status}`);
    this.connection = response.webSocket && new Connection(response.webSocket);
  }

  async open() {
    if (this.connection?.isOpen) return;
    this.opening ??= this.#connect().finally(() => {
      this.opening = null;
    });
    await this.opening;
  }

  /** The reply, or null if no socket can be had, and the agent falls back to HTTP. */
  async exchange(message) {
    await this.open();
    if (!this.connection) return null;
    const replied = this.connection.exchange(message);
    const held = message.type === "wait" || message.type === "events";
    const reply = await (held ? replied : within(60_000, replied, null));
    must(reply, STRANDED, this.session, `got no reply to its ${message.type}`);
    this.run.count(`socket ${message.type} ${reply.dropped ? "dropped" : reply.status}`);
    return reply.status === 401 && this.key.revoking ? DROPPED : reply;
  }
}
