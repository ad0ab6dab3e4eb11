import { and, count, eq, inArray } from "drizzle-orm";
import type { PushPayload } from "../../contract/push.ts";
import { awaiting, readableBy } from "../../records/asks.ts";
import { recordsOf } from "../../records/database.ts";
import { asks } from "../../records/schema/records.ts";
import { type AskRecord, isPending } from "../../rules/ask/state.ts";
import { askUrl } from "../../rules/links.ts";
import type { Notice } from "../../rules/notice.ts";
import { MINUTE, SECOND } from "../../rules/time.ts";
import type { Recipient } from "../channel.ts";
import { isCurrent } from "../news.ts";
import { wordingOf } from "../wording.ts";

const LAST_BUZZ = "buzz";
const QUIET_FOR = MINUTE;
/** For this long, the ask in a notice is taken to be the ask as it is. */
const FRESH_FOR = 10 * SECOND;

const pending = eq(asks.status, "pending");

async function openCount({ env, identity }: Recipient): Promise<number> {
  const row = await recordsOf(env)
    .select({ open: count() })
    .from(asks)
    .where(and(pending, readableBy(identity.actor), awaiting(identity.actor)))
    .get();
  return row?.open ?? 0;
}

async function pendingAmong({ env }: Recipient, ids: string[]): Promise<string[]> {
  const rows = await recordsOf(env)
    .select({ id: asks.id })
    .from(asks)
    .where(and(pending, inArray(asks.id, ids)));
  return rows.map(({ id }) => id);
}

/** What to show for a notice, or null if the moment for it has passed. */
export async function alertFor(
  recipient: Recipient,
  notice: Extract<Notice, { ask: AskRecord }>,
): Promise<PushPayload | null> {
  const { ask } = notice;
  const words = await wordingOf(notice, recipient.identity.actor);
  if (!words) return null;
  if (Date.now() - notice.at > FRESH_FOR && !(await isCurrent(recipient, notice))) return null;
  const buzzedFor = recipient.state.get<string>(LAST_BUZZ) ?? "";
  const stillOpen = await pendingAmong(recipient, [ask.id, buzzedFor]);
  if (!("authorId" in notice) && !(isPending(ask) && stillOpen.includes(ask.id))) return null;
  const isNote = ask.content.kind === "note";
  // Someone who has dealt with the last alert is waiting for the next, so only an unanswered one mutes it.
  const silent = isNote || (buzzedFor !== ask.id && stillOpen.includes(buzzedFor));
  return {
    ...words,
    url: askUrl(recipient.origin, ask.id),
    tag: isNote ? `note:${ask.agent.id}` : ask.id,
    silent,
    renotify: !silent,
    open: await openCount(recipient),
  };
}

export async function testAlert(recipient: Recipient): Promise<PushPayload> {
  const words = { title: "Holdpoint", body: "Notifications work on this device." };
  return {
    ...words,
    url: `${recipient.origin}/`,
    tag: "test",
    silent: false,
    renotify: true,
    open: await openCount(recipient),
  };
}

export function noteBuzz({ state }: Recipient, askId: string): void {
  state.set(LAST_BUZZ, askId, { keepFor: QUIET_FOR });
}
