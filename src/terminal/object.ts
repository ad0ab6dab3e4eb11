import { Problem, parse } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import { type Frame, FromHost, FromWatcher, type TerminalStatus } from "../contract/terminal.ts";
import type { Act } from "../rules/access.ts";
import { randomChars } from "../rules/ids.ts";
import { PING_MS, REFUSED } from "../rules/screen.ts";
import { requireTypable, WATCH_ONLY } from "../rules/terminal.ts";
import { describeError, log } from "../storage/log.ts";
import { acceptSocket, hangUp, openSockets, watchOf } from "../storage/park.ts";
import { RemoteObject } from "../storage/remote.ts";
import { Turns } from "../storage/turns.ts";
import { TerminalAudit } from "./audit.ts";
import { type Peer, peerOf, type SessionFacts, send, updatePeer } from "./peer.ts";
import { type Rights, RightsCache } from "./rights.ts";

/** A socket can die unnoticed. One that has missed three pings is taken for dead. */
const SILENT_AFTER = 3 * PING_MS.host;
const TRY_AGAIN = 1013;

export type Joining = Omit<Peer, "id" | "heardAt" | "unacknowledged">;

/** Relays one session's terminal between its host and its watchers. It never touches its storage. */
export class TerminalObject extends RemoteObject {
  private readonly rights = new RightsCache(this.env);
  private readonly audit = new TerminalAudit(this.env);
  private readonly turns = new Turns();

  override async fetch(request: Request): Promise<Response> {
    const id = randomChars(16);
    const peer: Peer = { ...watchOf<Joining>(request), id, heardAt: Date.now(), unacknowledged: null };
    const rights = await this.rights.of(peer);
    if (!rights) return new Response(null, { status: 401 });
    await this.audit.record(peer.role === "host" ? "attached" : "watched", rights.act, peer.session);
    const others = this.live(peer.role);
    if (peer.role === "watcher" && others.length >= limits.terminalWatchers) {
      this.rights.forget(peer);
      return new Response(null, { status: 429 });
    }
    const response = acceptSocket(this.ctx, [peer.role, id], peer);
    if (peer.role === "host") for (const old of others) hangUp(old, REFUSED, "Another terminal attached.");
    const watchers = peer.role === "host" ? this.live("watcher") : openSockets(this.ctx, id);
    for (const watcher of watchers) {
      const { id, unacknowledged } = peerOf(watcher);
      if (unacknowledged === null) send(this.host, { type: "next", watcher: id });
    }
    await this.sendStatus(watchers);
    return response;
  }

  status(): TerminalStatus {
    return { ...this.attachment, watchers: this.live("watcher").length };
  }

  /** The caller has checked that this person may type. The log has their name before the host has a key. */
  async type(text: string, act: Act, session: SessionFacts): Promise<void> {
    requireTypable(this.attachment);
    await this.audit.record("typed", act, session);
    requireTypable(this.attachment);
    send(this.host, { type: "input", text });
  }

  override async webSocketMessage(socket: WebSocket, data: string | ArrayBuffer): Promise<void> {
    updatePeer(socket, { heardAt: Date.now() });
    const { id, role } = peerOf(socket);
    // Other events run while D1 is awaited, so a socket's messages take turns, or keys would change places.
    await this.turns.take(id, () =>
      this.withRights(socket, (rights) =>
        role === "host" ? this.fromHost(socket, data) : this.fromWatcher(socket, data, rights),
      ),
    );
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    hangUp(socket);
    const peer = peerOf(socket);
    this.rights.forget(peer);
    if (peer.role === "host") await this.sendStatus(this.live("watcher"));
    else send(this.host, { type: "left", watcher: peer.id });
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket);
  }

  private async fromHost(socket: WebSocket, data: string | ArrayBuffer): Promise<void> {
    const message = parse(FromHost, decode(data));
    if (message.type === "ping") send(socket, { type: "pong" });
    else await this.show(socket, message.watcher, message.frame);
  }

  private async show(host: WebSocket, watcherId: string, frame: Frame): Promise<void> {
    const watcher = openSockets(this.ctx, "watcher").find((socket) => peerOf(socket).id === watcherId);
    if (!watcher) return send(host, { type: "left", watcher: watcherId });
    await this.withRights(watcher, () => {
      if (host !== this.host || peerOf(watcher).unacknowledged !== null) return;
      // Random, so that only a watcher who has read the frame can ask for the next.
      const id = randomChars(8);
      updatePeer(watcher, { unacknowledged: id });
      send(watcher, { type: "frame", id, frame });
    });
  }

  private async fromWatcher(socket: WebSocket, data: string | ArrayBuffer, rights: Rights): Promise<void> {
    const message = parse(FromWatcher, decode(data));
    const { id, session, unacknowledged } = peerOf(socket);
    if (message.type === "ping") return this.sendStatus([socket]);
    if (message.type === "input") {
      if (rights.readOnly === null) return this.type(message.text, rights.act, session);
      await this.sendStatus([socket]);
      throw new Problem("forbidden", rights.readOnly);
    }
    if (message.id !== unacknowledged) return;
    updatePeer(socket, { unacknowledged: null });
    send(this.host, { type: "next", watcher: id });
  }

  private async sendStatus(watchers: WebSocket[]): Promise<void> {
    const tell = (watcher: WebSocket) =>
      this.withRights(watcher, ({ readOnly }) => {
        const { attached, watchOnly } = this.attachment;
        send(watcher, { type: "status", attached, readOnly: watchOnly ? WATCH_ONLY : readOnly });
      });
    await Promise.all(watchers.map(tell));
  }

  /** Does something for a peer as it stands now. One whose rights are gone, or cannot be read, is dropped. */
  private async withRights(socket: WebSocket, work: (rights: Rights) => void | Promise<void>): Promise<void> {
    try {
      const rights = await this.rights.of(peerOf(socket));
      if (rights) await work(rights);
      else hangUp(socket, REFUSED, "Your access to this terminal has ended.");
    } catch (error) {
      if (error instanceof Problem) return send(socket, { type: "error", detail: error.message });
      log("warn", "terminal.failed", { error: describeError(error) });
      hangUp(socket, TRY_AGAIN, "The server could not finish this.");
    }
  }

  private live(role: Peer["role"]): WebSocket[] {
    for (const socket of openSockets(this.ctx, role))
      if (Date.now() - peerOf(socket).heardAt > SILENT_AFTER) hangUp(socket, TRY_AGAIN, "No ping came.");
    return openSockets(this.ctx, role);
  }

  private get host(): WebSocket | undefined {
    return this.live("host")[0];
  }

  private get attachment(): Omit<TerminalStatus, "watchers"> {
    const { host } = this;
    return { attached: host !== undefined, watchOnly: host !== undefined && peerOf(host).watchOnly };
  }
}

function decode(data: string | ArrayBuffer): unknown {
  if (typeof data !== "string" || data.length > limits.terminalFrameChars)
    throw new Problem("too_large", `Send text, of at most ${limits.terminalFrameChars} characters.`);
  try {
    return JSON.parse(data);
  } catch {
    // The parser's own message quotes the text, which must reach no log.
    throw new Problem("malformed_json", "Send each message as JSON.");
  }
}
