import type { Role } from "../contract/access.ts";
import type { NoticeType } from "./notice.ts";

/** A destination, with what its member is entitled to now. */
export interface Listener {
  id: string;
  role: Role;
  entitledTo: string[];
  /** The one agent that it follows, or null for all that its member may see. */
  agentId: string | null;
  /** Null for every type. */
  types: NoticeType[] | null;
}

export interface Headline {
  type: NoticeType;
  /** The agents that it is about. */
  agentIds: string[];
}

export function wants(listener: Listener, { type, agentIds }: Headline): boolean {
  // A courier may keep a copy from a time when it was entitled, or followed other types.
  if (type === "ask.erased") return true;
  if (listener.types !== null && !listener.types.includes(type)) return false;
  const admin = listener.role !== "member";
  if (listener.agentId === null && admin) return true;
  return agentIds.some(
    (id) => (listener.agentId ?? id) === id && (admin || listener.entitledTo.includes(id)),
  );
}
