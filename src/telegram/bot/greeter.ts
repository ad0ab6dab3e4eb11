import { administer, type Context, visitOf } from "../../actions/context.ts";
import { identifyMember } from "../../auth/identity.ts";
import { hashOf } from "../../auth/secrets.ts";
import { courierOf, dismissCouriers } from "../../delivery/courier/stub.ts";
import type { Env } from "../../env.ts";
import { recordsOf } from "../../records/database.ts";
import {
  addDestination,
  type Destination,
  deleteDestination,
  destinationsAt,
  healthy,
} from "../../records/destinations.ts";
import { newId } from "../../rules/ids.ts";
import { SECOND } from "../../rules/time.ts";
import { type Account, apiOf, CHANNEL } from "../account.ts";
import { unpair } from "../actions.ts";
import { FOLLOWED } from "../channel.ts";
import { addressOf, placeOf } from "../seat.ts";
import type { BotStore } from "./store.ts";
import type { Heard } from "./update.ts";

const NOT_PAIRED =
  "You are not paired with Holdpoint here, so nothing was recorded. Get a link in its Settings.";
const SPENT = "That link has expired or has been used. Get a new one in Holdpoint's Settings.";

async function contextOf(
  env: Env,
  { memberId, origin }: Pick<Destination, "memberId" | "origin">,
): Promise<Context | null> {
  const identity = await identifyMember(env, memberId, "admin");
  return identity && { ...visitOf(env, "telegram", origin), ...identity };
}

/** Pairs the seat, in place of whatever pairing it had. Returns what to tell the person. */
async function pair(
  env: Env,
  store: BotStore,
  heard: Heard,
  code: string,
  known: Destination[],
): Promise<string> {
  if (heard.anonymous) return "An anonymous admin cannot pair. Send it again as yourself.";
  const invitation = store.spendCode(hashOf(code.trim()), heard.id);
  const context = invitation && (await contextOf(env, invitation));
  if (!invitation || !context) return SPENT;
  const { memberId, origin } = invitation;
  const { seat } = heard;
  // Pairing again keeps the messages that were already sent alive.
  if (!known.some((pairing) => pairing.memberId === memberId)) {
    const db = recordsOf(env);
    const id = newId("tgp");
    const place = { channel: CHANNEL, address: addressOf(seat), config: seat, origin };
    await administer(
      context,
      { type: "telegram.paired", subject: id, data: { user: seat.user, group: seat.group } },
      [
        ...known.map((old) => deleteDestination(db, old.id)),
        addDestination(db, {
          id,
          memberId,
          agentId: null,
          types: FOLLOWED,
          ...place,
          createdAt: Date.now(),
          ...healthy,
        }),
      ],
    );
    await dismissCouriers(env, known);
  }
  return `Paired as ${context.actor.name}. New asks will arrive here. Send /open for those that are already waiting.`;
}

/** Null if the pairing's own courier has dealt with it, or nothing should be said. */
async function route(env: Env, store: BotStore, heard: Heard): Promise<string | null> {
  const { gesture, seat } = heard;
  const known = await destinationsAt(recordsOf(env), CHANNEL, addressOf(seat));
  const [pairing] = known;
  const command = gesture.kind === "command" ? gesture : null;
  if (command?.command === "start" && command.rest) return pair(env, store, heard, command.rest, known);
  const leaving = command?.command === "unpair" && pairing && (await contextOf(env, pairing));
  if (pairing && leaving) {
    await unpair(leaving, pairing.id);
    return "Unpaired. Nothing more will be sent here.";
  }
  if (pairing && (await courierOf(env, pairing.id).receive(pairing.id, heard))) return null;
  const overheard = gesture.kind === "text" && seat.group !== null && !gesture.toBot;
  return gesture.kind === "presence" || overheard ? null : NOT_PAIRED;
}

/** Hands what a paired person did to their courier, and itself sees to pairing and to strangers. */
export async function greet(env: Env, account: Account, store: BotStore, heard: Heard): Promise<void> {
  const text = await route(env, store, heard);
  if (text === null) return;
  const api = await apiOf(env, account);
  const briefly = { timeout: 5 * SECOND };
  const { gesture } = heard;
  if (gesture.kind === "press")
    await api("answerCallbackQuery", { callback_query_id: gesture.queryId, text, show_alert: true }, briefly);
  else await api("sendMessage", { ...placeOf(heard.seat), text }, briefly);
}
