import { Problem } from "../contract/errors.ts";
import type { MemberActor } from "../rules/access.ts";
import type { AskNotice, NoticeType } from "../rules/notice.ts";
import { isStillNews } from "../rules/preferences.ts";
import { sessionOfAsk } from "../stubs.ts";
import type { Recipient } from "./channel.ts";

/** What a channel follows if it only tells, and keeps no card up to date. */
export const ALERTED: NoticeType[] = [
  "ask.created",
  "ask.passed",
  "ask.held",
  "answer.held",
  "answer.refused",
  "answer.lapsed",
];

/** Asks the session itself, since a notice holds the ask as it was when it was queued. */
export async function isCurrent({ env, identity, origin }: Recipient, notice: AskNotice): Promise<boolean> {
  const { actor, settings, reviewedAgentIds } = identity;
  const caller = {
    actor,
    via: "web" as const,
    origin,
    settings: { doors: settings.doors },
    reviewedAgentIds,
  };
  try {
    const ask = await sessionOfAsk(env, notice.ask.id).read(notice.ask.id, caller);
    return isStillNews(notice.type, ask, actor as MemberActor);
  } catch (error) {
    if (error instanceof Problem && error.code === "not_found") return false;
    throw error;
  }
}
