import type { BotStore } from "../../chat/bot/store.ts";
import { pair, pairedContext, removePairing } from "../../chat/pairing.ts";
import { courierOf } from "../../delivery/courier/stub.ts";
import { type Env, publicOrigin } from "../../env.ts";
import { recordsOf } from "../../records/database.ts";
import { destinationsAt } from "../../records/destinations.ts";
import { GROUP_CHANNEL } from "../../rules/subscription.ts";
import { apiOf, COMMAND, readAccount, SLACK } from "../account.ts";
import { escaped } from "../card/blocks.ts";
import { noticeView } from "../card/modals.ts";
import type { Place } from "../wire.ts";
import type { Gesture } from "./event.ts";
import { onPress, onSubmission, type Reply } from "./interactions.ts";

const HELP = `${COMMAND} open sends the waiting asks again. ${COMMAND} unpair stops sending them to you.`;
const SPENT = "That code has expired or has been used. Get a new one in Holdpoint's Settings.";

const addressOf = ({ teamId, userId }: Gesture): string => `${teamId}:${userId}`;

/** Acts on a gesture as the member who is paired with its author. */
export async function dispatch(env: Env, store: BotStore, eventId: string, gesture: Gesture): Promise<Reply> {
  const address = addressOf(gesture);
  const [account, [pairing]] = await Promise.all([
    readAccount(env),
    destinationsAt(recordsOf(env), SLACK.name, address),
  ]);
  if (!account) return null;
  if (gesture.kind === "command" && gesture.verb === "pair" && gesture.rest) {
    const config: Place = { id: gesture.userId, name: `@${gesture.userName}` };
    const name = await pair(env, SLACK, store, {
      code: gesture.rest,
      eventId,
      address,
      config,
      data: { user: config.name },
    });
    if (name === null) return SPENT;
    return `Paired as ${name}. New asks will arrive from Holdpoint. Send ${COMMAND} open for those that are already waiting.`;
  }
  const context = pairing && (await pairedContext(env, SLACK, pairing));
  if (!pairing || !context) {
    const settings = `${publicOrigin(env, account.origin)}/settings/notifications`;
    return `You are not paired with Holdpoint, so nothing was recorded. Get a code at ${settings} and send ${COMMAND} pair CODE here.`;
  }
  if (gesture.kind === "press") return onPress(context, await apiOf(env, account), eventId, gesture);
  if (gesture.kind === "submission") return onSubmission(context, eventId, gesture);
  if (gesture.verb === "unpair") {
    await removePairing(context, SLACK, pairing.id);
    return "Unpaired. Nothing more will be sent to you.";
  }
  if (gesture.verb !== "open") return HELP;
  await courierOf(env, pairing.id).receive(pairing.id, "open");
  return "Holdpoint is sending you the asks that are waiting.";
}

/** A reply as the acknowledgement of its command or submission. */
export function acknowledgementOf({ kind }: Gesture, reply: Reply): object | null {
  if (reply === null) return null;
  if (typeof reply !== "string") return { response_action: "errors", errors: reply.faults };
  return kind === "command"
    ? { response_type: "ephemeral", text: escaped(reply) }
    : { response_action: "update", view: noticeView(reply) };
}

/** A reply as a message that only its person sees. It would confuse later, so it is not retried. */
export async function tell(env: Env, gesture: Gesture, reply: Reply): Promise<void> {
  const account = reply === null ? null : await readAccount(env);
  if (reply === null || !account) return;
  const api = await apiOf(env, account);
  const words =
    typeof reply === "string" ? reply : `Nothing was recorded. ${Object.values(reply.faults).join(" ")}`;
  const message = { text: escaped(words), mrkdwn: false };
  const { userId } = gesture;
  if (gesture.kind !== "press" || !gesture.channelId) {
    await api("chat.postMessage", { channel: userId, ...message, unfurl_links: false, unfurl_media: false });
    return;
  }
  await api("chat.postEphemeral", { channel: gesture.channelId, user: userId, ...message });
  // The card may be out of date: nobody is told when an ask stops being theirs.
  const db = recordsOf(env);
  const places = await Promise.all([
    destinationsAt(db, SLACK.name, addressOf(gesture)),
    destinationsAt(db, GROUP_CHANNEL, gesture.channelId),
  ]);
  await Promise.all(places.flat().map(({ id }) => courierOf(env, id).receive(id, { askId: gesture.askId })));
}
