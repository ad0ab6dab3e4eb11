import type { Ask } from "../contract/ask.ts";
import type { PersonalChannel, Preferences, QuietHours } from "../contract/notifications.ts";
import { isAdmin, type MemberActor } from "./access.ts";
import { isOnRoute } from "./audience.ts";
import type { NoticeType } from "./notice.ts";
import { MINUTE } from "./time.ts";

const MINUTES_IN_A_DAY = 24 * 60;

const minuteOf = (clock: string) => Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3));
const minutesBetween = (from: number, to: number) => (to - from + MINUTES_IN_A_DAY) % MINUTES_IN_A_DAY;

/** The first moment from `at` on when the person's own clock is outside their quiet hours. */
function afterQuietHours({ from, to, timeZone }: QuietHours, at: number): number {
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short", hourCycle: "h23" });
  const length = minutesBetween(minuteOf(from), minuteOf(to));
  for (let time = at; ; ) {
    const left = length - minutesBetween(minuteOf(from), minuteOf(clock.format(time)));
    if (left <= 0) return time;
    // Clocks are put forward or back on a quarter of an hour, so the clock is read again at each.
    const minute = Math.floor(time / MINUTE);
    time = (minute + Math.min(left, 15 - (minute % 15))) * MINUTE;
  }
}

export interface Alert {
  channel: PersonalChannel;
  /** Since when the ask has been waiting. */
  since: number;
  escalated: boolean;
}

/** When a person may be told: `now`, a later time, or null for never. */
export function alertAt(
  { channels, emailAfterMinutes, quietHours }: Preferences,
  { channel, since, escalated }: Alert,
  now: number,
): number | null {
  if (!channels[channel]) return null;
  const due = channel === "email" ? Math.max(now, since + emailAfterMinutes * MINUTE) : now;
  return !quietHours || (escalated && quietHours.allowEscalations) ? due : afterQuietHours(quietHours, due);
}

/** Whether a notice is worth telling, given the ask as it is now. */
export function isStillNews(type: NoticeType, ask: Ask, reader: MemberActor): boolean {
  // What became of a person's own answer is news to them, however the ask ended.
  if (type === "answer.refused" || type === "answer.lapsed") return true;
  if (ask.status !== "pending") return false;
  if (type === "ask.held") return ask.held === "ask";
  if (type === "answer.held") return ask.held === "answer";
  const { route, votes } = ask;
  if (votes?.some(({ by }) => by.id === reader.id)) return false;
  return !route || isOnRoute(reader, route) || (route.unreachable && isAdmin(reader));
}
