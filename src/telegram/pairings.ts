import type { Context } from "../actions/context.ts";
import { listOwnDestinations, viewDestination } from "../actions/destinations.ts";
import { removePairing } from "../chat/pairing.ts";
import type { Pairing } from "../contract/telegram.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import type { Destination } from "../records/destinations.ts";
import { CHANNEL, TELEGRAM } from "./account.ts";
import { pairingOf } from "./sender.ts";

function viewPairing(destination: Destination): Pairing {
  const { user, group, topicId } = pairingOf(destination);
  return { ...viewDestination(destination), user, group, topicId };
}

export function listPairings(context: Context, query: PageQuery): Promise<Page<Pairing>> {
  return listOwnDestinations(context, CHANNEL, query, viewPairing);
}

export async function unpair(context: Context, id: string): Promise<Pairing> {
  return viewPairing(await removePairing(context, TELEGRAM, id));
}
