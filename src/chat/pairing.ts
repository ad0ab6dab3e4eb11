import { inArray } from "drizzle-orm";
import { administer, type Context, visitOf } from "../actions/context.ts";
import { managedDestination, removeDestination, requireKeeper } from "../actions/destinations.ts";
import { identifyMember } from "../auth/identity.ts";
import { hashOf } from "../auth/secrets.ts";
import { dismissCouriers } from "../delivery/courier/stub.ts";
import type { Env } from "../env.ts";
import type { AuditEntry } from "../records/audit.ts";
import { recordsOf, type Write } from "../records/database.ts";
import {
  addDestination,
  type Destination,
  deleteDestination,
  destinationsAt,
  healthy,
} from "../records/destinations.ts";
import { destinations } from "../records/schema/destinations.ts";
import { newId, randomChars } from "../rules/ids.ts";
import type { NoticeType } from "../rules/notice.ts";
import { iso, MINUTE } from "../rules/time.ts";
import type { BotStore, PairingCode } from "./bot/store.ts";
import type { Service } from "./service.ts";

const CODE_LIFETIME = 15 * MINUTE;

const FOLLOWED: NoticeType[] = [
  "ask.created",
  "ask.held",
  "ask.passed",
  "ask.settled",
  "answer.held",
  "answer.refused",
  "answer.lapsed",
];

/** A destination that is sent cards. */
export function newChat(
  place: Pick<Destination, "id" | "channel" | "memberId" | "address" | "config" | "origin">,
): Destination {
  return { ...place, agentId: null, types: FOLLOWED, createdAt: Date.now(), ...healthy };
}

/** A paired member as they stand now, coming by the service's door. Null if they have been removed. */
export async function pairedContext(
  env: Env,
  service: Service,
  { memberId, origin }: Pick<Destination, "memberId" | "origin">,
): Promise<Context | null> {
  const identity = await identifyMember(env, memberId, "admin");
  return identity && { ...visitOf(env, service.name, origin), ...identity };
}

/** A one-time code for the caller, which the service's bot is told to expect. */
export async function newPairingCode(
  context: Context,
  service: Service,
  bot: { expect(code: PairingCode): Promise<void> },
): Promise<{ code: string; expiresAt: string }> {
  const memberId = requireKeeper(context).id;
  const code = randomChars(40);
  const expiresAt = Date.now() + CODE_LIFETIME;
  await administer(context, { type: `${service.name}.link_made`, subject: memberId }, []);
  await bot.expect({ hash: hashOf(code), memberId, origin: context.origin, expiresAt });
  return { code, expiresAt: iso(expiresAt) };
}

export interface PairingRequest extends Pick<Destination, "address" | "config"> {
  code: string;
  /** The event that brought the code. */
  eventId: string;
  /** Who was paired, for the audit log. */
  data: AuditEntry["data"];
}

/** Pairs an address, in place of whatever pairing it had. Gives the member's name, or null for a spent code. */
export async function pair(
  env: Env,
  service: Service,
  store: BotStore,
  { code, eventId, address, config, data }: PairingRequest,
): Promise<string | null> {
  const invitation = store.spendCode(hashOf(code.trim()), eventId);
  const context = invitation && (await pairedContext(env, service, invitation));
  if (!invitation || !context) return null;
  const { memberId, origin } = invitation;
  const db = recordsOf(env);
  const known = await destinationsAt(db, service.name, address);
  // Pairing again keeps the messages that were already sent alive.
  if (!known.some((pairing) => pairing.memberId === memberId)) {
    const id = newId(service.idPrefix);
    await administer(context, { type: `${service.name}.paired`, subject: id, data }, [
      ...known.map((old) => deleteDestination(db, old.id)),
      addDestination(db, newChat({ id, channel: service.name, memberId, address, config, origin })),
    ]);
    await dismissCouriers(env, known);
  }
  return context.actor.name;
}

export async function removePairing(context: Context, service: Service, id: string): Promise<Destination> {
  const destination = await managedDestination(context, service.name, id, "pairing");
  await removeDestination(context, destination, `${service.name}.unpaired`);
  return destination;
}

/** Connects, replaces or disconnects a service's bot. A chat is paired with one bot, so pairings go with it. */
export async function changeBot(
  context: Context,
  service: Service,
  change: { connected: boolean; sameBot: boolean; data: AuditEntry["data"] },
  writes: Write[],
): Promise<void> {
  const { connected, sameBot, data } = change;
  const db = recordsOf(context.env);
  const paired = inArray(destinations.channel, service.channels);
  const undone = sameBot ? [] : await db.select({ id: destinations.id }).from(destinations).where(paired);
  const type = `${service.name}.${connected ? "connected" : "disconnected"}`;
  await administer(context, { type, subject: service.name, data }, [
    ...writes,
    ...(sameBot ? [] : [db.delete(destinations).where(paired)]),
  ]);
  await dismissCouriers(context.env, undone);
}
