import type { BotStore } from "../../chat/bot/store.ts";
import { pair, pairedContext, removePairing } from "../../chat/pairing.ts";
import { courierOf } from "../../delivery/courier/stub.ts";
import type { Env } from "../../env.ts";
import { recordsOf } from "../../records/database.ts";
import { destinationsAt } from "../../records/destinations.ts";
import { SECOND } from "../../rules/time.ts";
import { type Account, apiOf, CHANNEL, TELEGRAM } from "../account.ts";
import { addressOf, placeOf } from "../sender.ts";
import type { Update } from "./update.ts";

const NOT_PAIRED =
  "You are not paired with Holdpoint here, so nothing was recorded. Get a link in its Settings.";
const SPENT = "That link has expired or has been used. Get a new one in Holdpoint's Settings.";

async function start(env: Env, store: BotStore, update: Update, code: string): Promise<string> {
  if (update.anonymous) return "An anonymous admin cannot pair. Send it again as yourself.";
  const { sender } = update;
  const name = await pair(env, TELEGRAM, store, {
    code,
    eventId: update.id,
    address: addressOf(sender),
    config: sender,
    data: { user: sender.user, group: sender.group },
  });
  if (name === null) return SPENT;
  return `Paired as ${name}. New asks will arrive here. Send /open for those that are already waiting.`;
}

/** Null if the pairing's own courier has dealt with it, or nothing should be said. */
async function route(env: Env, store: BotStore, update: Update): Promise<string | null> {
  const { gesture, sender } = update;
  const command = gesture.kind === "command" ? gesture : null;
  if (command?.command === "start" && command.rest) return start(env, store, update, command.rest);
  const [pairing] = await destinationsAt(recordsOf(env), CHANNEL, addressOf(sender));
  const leaving = command?.command === "unpair" && pairing && (await pairedContext(env, TELEGRAM, pairing));
  if (pairing && leaving) {
    await removePairing(leaving, TELEGRAM, pairing.id);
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
