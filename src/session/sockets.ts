import { lookUp } from "../auth/identity.ts";
import { invalid } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import type { SocketWait } from "../contract/socket.ts";
import type { Env } from "../env.ts";
import type { Caller } from "../rules/access.ts";
import { SECOND } from "../rules/time.ts";
import { agentSockets } from "../storage/capacity.ts";
import { describeError, log } from "../storage/log.ts";
import { acceptSocket, hangUp, openSockets, trySend } from "../storage/park.ts";
import { workspaceOf } from "../stubs.ts";

const TAG = "socket";
const POLICY_VIOLATION = 1008;
const TRY_AGAIN = 1013;

/** Who opened a socket, and on which session. */
export interface Peer {
  session: { id: string; name: string };
  key: { id: string; hash: string };
  reader: Pick<Caller, "actor" | "origin">;
}

interface Attachment extends Peer {
  heardAt: number;
  waits: SocketWait[];
  sentBytes?: number;
  dismissed?: true;
}

/** One agent's socket. All that it knows is in the socket's attachment, and so outlasts the object's sleep. */
export class Connection {
  private readonly state: DurableObjectState;
  private readonly socket: WebSocket;
  private attachment: Attachment;

  constructor(state: DurableObjectState, socket: WebSocket) {
    this.state = state;
    this.socket = socket;
    this.attachment = socket.deserializeAttachment();
  }

  get peer(): Peer {
    return this.attachment;
  }

  get waits(): readonly SocketWait[] {
    return this.attachment.waits;
  }

  /** When it last began a wait or sent a ping. */
  get heardAt(): number {
    const pingedAt = this.state.getWebSocketAutoResponseTimestamp(this.socket)?.getTime() ?? 0;
    return Math.max(this.attachment.heardAt, pingedAt);
  }

  /** A socket can die unnoticed, so one that falls silent vouches for its agent no longer than a long-poll. */
  get isLive(): boolean {
    return Date.now() - this.heardAt < limits.waitSeconds * SECOND;
  }

  /** The server has closed it. Its agent can go on sending until it reads that, but gets no reply. */
  get isDismissed(): boolean {
    return this.attachment.dismissed === true;
  }

  /** Takes the place of any wait with the same id. */
  hold(wait: SocketWait): void {
    const others = this.waits.filter(({ id }) => id !== wait.id);
    if (others.length >= limits.socketWaits)
      throw invalid("", `A socket holds at most ${limits.socketWaits} waits. Abort one, or open another.`);
    this.update({ waits: [...others, wait], heardAt: Date.now() });
  }

  /** False if the wait was no longer held, and so has had its reply or wants none. */
  release(wait: SocketWait): boolean {
    if (!this.waits.includes(wait)) return false;
    this.update({ waits: this.waits.filter((each) => each !== wait) });
    return true;
  }

  /** Replies that an agent does not read pile up in memory, and workerd cannot say how many. So all count. */
  send(text: string): void {
    trySend(this.socket, text);
    const sentBytes = (this.attachment.sentBytes ?? 0) + Buffer.byteLength(text);
    if (sentBytes < limits.socketReplyBytes) this.update({ sentBytes });
    else this.dismiss(TRY_AGAIN, "This socket has carried all that one may. Open another.");
  }

  closeAsRevoked(): void {
    this.dismiss(POLICY_VIOLATION, "This key was revoked.");
  }

  closeAsSurplus(): void {
    this.dismiss(TRY_AGAIN, `A session holds at most ${limits.sessionSockets} sockets.`);
  }

  private dismiss(code: number, reason: string): void {
    this.update({ waits: [], dismissed: true });
    hangUp(this.socket, code, reason);
  }

  private update(change: Partial<Attachment>): void {
    const next = { ...this.attachment, ...change };
    if (this.socket.readyState === WebSocket.OPEN) this.socket.serializeAttachment(next);
    this.attachment = next;
  }
}

/** What reads a socket's messages and answers them. It calls actions, so an object is given it from above. */
export interface SocketDoor {
  receive(env: Env, connection: Connection, data: string | ArrayBuffer): Promise<void>;
  /** The session has changed. `outcome` is the settled ask as JSON, for a wait that need not read it. */
  wake(env: Env, connection: Connection, wait: SocketWait, outcome?: string): Promise<void>;
}

/** The sockets that agents hold open to one session. */
export class Sockets {
  private readonly state: DurableObjectState;
  private readonly env: Env;
  private readonly connections = new WeakMap<WebSocket, Connection>();
  private registering: Promise<unknown> = Promise.resolve();

  constructor(state: DurableObjectState, env: Env) {
    this.state = state;
    this.env = env;
    // An object that is reset loses its sockets, and is told of none.
    this.count();
  }

  get open(): Connection[] {
    return openSockets(this.state, TAG).map((socket) => this.of(socket));
  }

  get agentWaiting(): boolean {
    return this.open.some((connection) => connection.waits.length > 0 && connection.isLive);
  }

  holds(socket: WebSocket): boolean {
    return this.state.getTags(socket).includes(TAG);
  }

  of(socket: WebSocket): Connection {
    const connection = this.connections.get(socket) ?? new Connection(this.state, socket);
    this.connections.set(socket, connection);
    return connection;
  }

  /** 101, or 401 if the key has just been revoked. */
  async accept(peer: Peer): Promise<Response> {
    const quietestLast = this.open.sort((a, b) => b.heardAt - a.heardAt);
    for (const surplus of quietestLast.slice(limits.sessionSockets - 1)) surplus.closeAsSurplus();
    // The platform answers these itself, and the object sleeps on.
    this.state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    const attachment: Attachment = { ...peer, heardAt: Date.now(), waits: [] };
    const response = acceptSocket(this.state, [TAG], attachment);
    let accepted = false;
    try {
      // In this order, a revocation either finds the socket in the register or is found here.
      await this.register(peer);
      accepted = (await lookUp(this.env, "key", peer.key.hash)) !== null;
    } finally {
      if (!accepted) {
        response.webSocket?.accept();
        response.webSocket?.close(TRY_AGAIN);
      }
    }
    return accepted ? response : new Response(null, { status: 401 });
  }

  /** A row that is left in the register costs one needless message, when its key is revoked. */
  closed(socket: WebSocket): Promise<void> {
    return this.register(this.of(socket).peer).catch((error: unknown) =>
      log("warn", "socket.still_registered", { error: describeError(error) }),
    );
  }

  revoke(keyId: string): void {
    for (const connection of this.open) if (connection.peer.key.id === keyId) connection.closeAsRevoked();
  }

  private count(): void {
    agentSockets.set(this.state.id.toString(), openSockets(this.state, TAG).length);
  }

  /** Tells the workspace whether this key has a socket here. Calls take turns, so the last is the truth. */
  private register({ session, key, reader }: Peer): Promise<void> {
    const registered = this.registering.then(() => {
      this.count();
      const holder = { agentId: reader.actor.id, keyId: key.id, sessionId: session.id };
      const isOpen = this.open.some(({ peer }) => peer.key.id === key.id);
      return workspaceOf(this.env).noteSocket(holder, isOpen);
    });
    this.registering = registered.catch(() => {});
    return registered;
  }
}
