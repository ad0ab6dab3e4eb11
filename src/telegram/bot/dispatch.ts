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
import { FOLLOWED } from "../channel.ts";
import { unpair } from "../pairings.ts";
import { addressOf, placeOf } from "../sender.ts";
import type { BotStore } from "./store.ts";
import type { Update } from "./update.ts";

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

/** Pairs the sender, in place of whatever pairing it had. Returns what to tell the person. */
async function pair(
  env: Env,
  store: BotStore,
  update: Update,
  code: string,
  known: Destination[],
): Promise<string> {
  if (update.anonymous) return "An anonymous admin cannot pair. Send it again as yourself.";
  const invitation = store.spendCode(hashOf(code.trim()), update.id);
  const context = invitation && (await contextOf(env, invitation));
  if (!invitation || !context) return SPENT;
  const { memberId, origin } = invitation;
  const { sender } = update;
  // Pairing again keeps the messages that were already sent alive.
  if (!known.some((pairing) => pairing.memberId === memberId)) {
    const db = recordsOf(env);
    const id = newId("tgp");
    const place = { channel: CHANNEL, address: addressOf(sender), config: sender, origin };
    await administer(
      context,
      { type: "telegram.paired", subject: id, data: { user: sender.user, group: sender.group } },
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
async function route(env: Env, store: BotStore, update: Update): Promise<string | null> {
  const { gesture, sender } = update;
  const known = await destinationsAt(recordsOf(env), CHANNEL, addressOf(sender));
  const [pairing] = known;
  const command = gesture.kind === "command" ? gesture : null;
  if (command?.command === "start" && command.rest) return pair(env, store, update, command.rest, known);
  const leaving = command?.command === "unpair" && pairing && (await contextOf(env, pairing));
  if (pairing && leaving) {
    await unpair(leaving, pairing.id);
    return "Unpaired. Nothing more will be sent here.";
  }
  if (pairing && (await courierOf(env, pairing.id).receive(pairing.id, update))) return null;
  const notForBot = gesture.kind === "text" && sender.group !== null && !gesture.toBot;
  return gesture.kind === "presence" || notForBot ? null : NOT_PAIRED;
}

/** Hands what a paired person did to their courier, and itself sees to pairing and to strangers. */
export async function dispatch(env: Env, account: Account, store: BotStore, update: Update): Promise<void> {
  const text = await route(env, store, update);
  if (text === null) return;
  const api = await apiOf(env, account);
  const briefly = { timeout: 5 * SECOND };
  const { gesture } = update;
  if (gesture.kind === "press")
    await api("answerCallbackQuery", { callback_query_id: gesture.queryId, text, show_alert: true }, briefly);
  else await api("sendMessage", { ...placeOf(update.sender), text }, briefly);
}
