import type { MemberActor } from "./access.ts";
import { type Audience, accessOf } from "./audience.ts";
import type { NoticeType } from "./notice.ts";

/** A webhook, device or chat, with its member as they stand now. */
export interface Subscription {
  id: string;
  member: MemberActor;
  /** The one agent that it follows, or null for all that its member may see. */
  agentId: string | null;
  /** Null for every type. */
  types: NoticeType[] | null;
}

export interface Topic {
  type: NoticeType;
  /** One for each agent that the notice is about. */
  audiences: Audience[];
}

export function wants({ member, agentId, types }: Subscription, { type, audiences }: Topic): boolean {
  // A courier may keep a copy from a time when it was entitled, or followed other types.
  if (type === "ask.erased") return true;
  if (types !== null && !types.includes(type)) return false;
  // A task on which no agent has worked yet is the admins' alone.
  if (audiences.length === 0) return agentId === null && member.role !== "member";
  return audiences.some(
    (audience) =>
      (agentId ?? audience.agentId) === audience.agentId && accessOf(member, audience) === "entitled",
  );
}
