import { isAdmin, type MemberActor } from "./access.ts";
import { type Audience, accessOf, isOnRoute, membersRouteOf } from "./audience.ts";
import type { NoticeType } from "./notice.ts";

/** A webhook, device or chat, with its member as they stand now. */
export interface Subscription {
  id: string;
  channel: string;
  member: MemberActor;
  /** The one agent that it follows, or null for all that its member may see. */
  agentId: string | null;
  /** Null for every type. */
  types: NoticeType[] | null;
}

/** The channel of a destination that stands for a group, and not for its member. */
export const GROUP_CHANNEL = "slack-channel";

const CHATS = ["telegram", "slack", GROUP_CHANNEL];

/** Whom a group's destination reads as: somebody in that group, with no other right. */
export function groupReader(groups: string[]): MemberActor {
  return { type: "member", id: "", name: "", role: "member", scope: "approve", agentIds: [], groups };
}

export interface Topic {
  type: NoticeType;
  /** One for each agent that the notice is about. */
  audiences: Audience[];
}

/** A routed ask disturbs only its own people, and admins if it needs them. A webhook is a program, and no person. */
function isToldOf({ channel, member }: Subscription, type: NoticeType, audience: Audience): boolean {
  const access = accessOf(member, audience);
  const route = membersRouteOf(audience);
  if (!route || channel === "webhook") return access === "entitled";
  // A chat may hold a card from before the route changed, or from a review, and must close it.
  const mayHoldCard = access === "entitled" || isOnRoute(member, { to: route.former ?? [], except: [] });
  if (CHATS.includes(channel) && mayHoldCard && (type === "ask.settled" || type === "ask.rerouted"))
    return true;
  const needsAdmin = route.unreachable || type === "ask.held" || type === "answer.held";
  return access !== "none" && (isOnRoute(member, route) || (needsAdmin && isAdmin(member)));
}

/** The type that a destination must follow to be sent a notice. */
function followedAs(type: NoticeType, channel: string): NoticeType {
  // Whoever follows new asks is told of one that has just become theirs.
  if (type === "ask.rerouted" && channel !== "webhook") return "ask.created";
  // A chat rewrites its card for these as it does for an outcome.
  const changesCard = type === "ask.voted" || type === "ask.revoked" || type === "ask.executed";
  return changesCard && CHATS.includes(channel) ? "ask.settled" : type;
}

export function wants(subscription: Subscription, { type, audiences }: Topic): boolean {
  const { member, agentId, types } = subscription;
  // A courier may keep a copy from a time when it was entitled, or followed other types.
  if (type === "ask.erased") return true;
  if (types !== null && !types.includes(followedAs(type, subscription.channel))) return false;
  // A task on which no agent has worked yet is the admins' alone.
  if (audiences.length === 0) return agentId === null && isAdmin(member);
  return audiences.some(
    (audience) =>
      (agentId ?? audience.agentId) === audience.agentId && isToldOf(subscription, type, audience),
  );
}
