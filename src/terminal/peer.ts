import type { Identity } from "../auth/identity.ts";
import type { Session } from "../contract/session.ts";
import type { ToHost, ToWatcher } from "../contract/terminal.ts";
import type { Door } from "../contract/values.ts";
import { trySend } from "../storage/park.ts";

export type SessionFacts = Pick<Session, "id" | "task"> & { agentId: string };

/** What a socket keeps while the object sleeps. It holds no keystroke and no screen. */
export interface Peer {
  id: string;
  role: "host" | "watcher";
  session: SessionFacts;
  via: Door;
  credential: NonNullable<Identity["credential"]>;
  heardAt: number;
  /** For a host. */
  watchOnly: boolean;
  /** For a watcher: the id of the frame that it has yet to acknowledge. */
  unacknowledged: string | null;
}

export const peerOf = (socket: WebSocket): Peer => socket.deserializeAttachment();

export function updatePeer(socket: WebSocket, change: Partial<Peer>): void {
  socket.serializeAttachment({ ...peerOf(socket), ...change });
}

export function send(socket: WebSocket | undefined, message: ToHost | ToWatcher): void {
  if (socket) trySend(socket, JSON.stringify(message));
}
