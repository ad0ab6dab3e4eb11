import { and, eq } from "drizzle-orm";
import { identifyMember } from "../auth/identity.ts";
import type { DeliveryAttempt } from "../contract/delivery.ts";
import { invalid, Problem } from "../contract/errors.ts";
import type { EmailServer, EmailServerInput, OwnEmail, OwnEmailInput } from "../contract/notifications.ts";
import { courierOf, dismissCouriers } from "../delivery/courier/stub.ts";
import type { Mailbox, Signal } from "../delivery/email/channel.ts";
import { destinationIn, type LinkPurpose } from "../delivery/email/links.ts";
import { EMAIL, readServer, sealServer, writeServer } from "../delivery/email/server.ts";
import { ALERTED } from "../delivery/news.ts";
import type { Env } from "../env.ts";
import { recordsOf } from "../records/database.ts";
import {
  addDestination,
  changeDestination,
  type Destination,
  destinationsOf,
  failingDestinations,
  findDestination,
  healthy,
} from "../records/destinations.ts";
import { destinations } from "../records/schema/destinations.ts";
import { isAdmin, notFound, requireAdmin, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { newId } from "../rules/ids.ts";
import { DAY, iso } from "../rules/time.ts";
import { administer, type Context, type Visit } from "./context.ts";
import { removeDestination, requireKeeper } from "./destinations.ts";

/** One request may call only so many objects. The other couriers catch up at their next try. */
const WOKEN_AT_ONCE = 30;

const isEmail = eq(destinations.channel, EMAIL);
const mailboxOf = ({ config }: Destination) => config as Mailbox;
const signal = (env: Env, id: string, what: Signal) => courierOf(env, id).receive(id, what);

async function failingAddresses(env: Env): Promise<Destination[]> {
  return (await failingDestinations(recordsOf(env))).filter(({ channel }) => channel === EMAIL);
}

function healthOf(destination?: Destination) {
  return { failingSince: iso(destination?.failingSince ?? null), lastError: destination?.lastError ?? null };
}

export async function readEmailServer({ env, actor }: Context): Promise<EmailServer> {
  requireWholeWorkspace(requireMember(actor, "read"));
  const server = await readServer(env);
  const [failing] = server && isAdmin(actor) ? await failingAddresses(env) : [];
  return { connected: server !== null, from: server?.from ?? null, ...healthOf(failing) };
}

export async function connectEmail(context: Context, input: EmailServerInput): Promise<EmailServer> {
  requireAdmin(context.actor, "admin");
  const { env } = context;
  await administer(context, { type: "email.connected", subject: EMAIL, data: { from: input.from } }, [
    writeServer(env, await sealServer(env, input)),
  ]);
  const failing = (await failingAddresses(env)).slice(0, WOKEN_AT_ONCE);
  await Promise.allSettled(failing.map(({ id }) => signal(env, id, "retry")));
  return readEmailServer(context);
}

/** Members' addresses go with the server. */
export async function disconnectEmail(context: Context): Promise<EmailServer> {
  requireAdmin(context.actor, "admin");
  const { env } = context;
  const db = recordsOf(env);
  const some = await db
    .select({ id: destinations.id })
    .from(destinations)
    .where(isEmail)
    .limit(WOKEN_AT_ONCE);
  await administer(context, { type: "email.disconnected", subject: EMAIL }, [
    writeServer(env, null),
    db.delete(destinations).where(isEmail),
  ]);
  await dismissCouriers(env, some);
  return readEmailServer(context);
}

async function ownAddress(context: Context): Promise<Destination | undefined> {
  return (await destinationsOf(recordsOf(context.env), requireKeeper(context).id, [EMAIL]))[0];
}

function viewAddress(own?: Destination): OwnEmail {
  const confirmedAt = own ? iso(mailboxOf(own).confirmedAt) : null;
  return { address: own?.address ?? null, confirmedAt, ...healthOf(own) };
}

export async function readOwnEmail(context: Context): Promise<OwnEmail> {
  return viewAddress(await ownAddress(context));
}

/** Takes the place of the caller's other address. Repeated, it sends the link again, at most once a minute. */
export async function setOwnEmail(context: Context, { address }: OwnEmailInput): Promise<OwnEmail> {
  const { env, origin, actor } = context;
  const known = await ownAddress(context);
  if (!(await readServer(env)))
    throw invalid("address", "No mail server is connected. Have an admin connect one first.");
  const same = known?.address === address ? known : undefined;
  if (same && mailboxOf(same).confirmedAt !== null) return viewAddress(same);
  const db = recordsOf(env);
  const config: Mailbox = { confirmedAt: null, confirmBy: Date.now() + DAY };
  const id = same?.id ?? newId("eml");
  const place = { id, channel: EMAIL, memberId: actor.id, agentId: null, address, origin };
  // It follows nothing until it is confirmed.
  const row = { ...place, types: [], config, createdAt: Date.now(), ...healthy };
  await administer(context, { type: "email.requested", subject: id }, [
    db.delete(destinations).where(and(eq(destinations.memberId, actor.id), isEmail)),
    addDestination(db, row),
  ]);
  if (known && !same) await dismissCouriers(env, [known]);
  await signal(env, id, "confirm");
  return viewAddress(row);
}

export async function removeOwnEmail(context: Context): Promise<OwnEmail> {
  const own = await ownAddress(context);
  if (own) await removeDestination(context, own, "email.unsubscribed");
  return viewAddress();
}

/** Sends a mail, and waits for the server to take it. */
export async function testOwnEmail(context: Context): Promise<DeliveryAttempt> {
  const own = await ownAddress(context);
  if (!own || mailboxOf(own).confirmedAt === null) throw notFound("confirmed address");
  return courierOf(context.env, own.id).test(own.id, newId("evt"));
}

/** The address that a link in a mail is for, and its member. Opening it changes nothing. */
export async function openEmailLink(visit: Visit, purpose: LinkPurpose, code: string) {
  const id = destinationIn(visit.env, purpose, code);
  const destination = id ? await findDestination(recordsOf(visit.env), id) : undefined;
  const identity = destination && (await identifyMember(visit.env, destination.memberId, "admin"));
  if (!destination || !identity) return null;
  const { confirmedAt, confirmBy } = mailboxOf(destination);
  if (purpose === "confirm" && confirmedAt === null && confirmBy <= Date.now()) return null;
  return { destination, context: { ...visit, ...identity } };
}

export const DEAD_LINK = "This link has expired, or its address was removed. Ask for a new one in Settings.";

/** Whoever holds the code has read the mail, which is all that needs proving. */
export async function confirmEmail(visit: Visit, code: string): Promise<OwnEmail> {
  const link = await openEmailLink(visit, "confirm", code);
  if (!link) throw new Problem("not_found", DEAD_LINK);
  const { destination, context } = link;
  if (mailboxOf(destination).confirmedAt !== null) return viewAddress(destination);
  const change = { types: ALERTED, config: { ...mailboxOf(destination), confirmedAt: Date.now() } };
  await administer(context, { type: "email.confirmed", subject: destination.id }, [
    changeDestination(recordsOf(visit.env), destination.id, change),
  ]);
  return viewAddress({ ...destination, ...change });
}

/** Safe to repeat. */
export async function unsubscribeByLink(visit: Visit, code: string): Promise<void> {
  if (!destinationIn(visit.env, "unsubscribe", code)) throw notFound("link");
  const link = await openEmailLink(visit, "unsubscribe", code);
  if (link) await removeDestination(link.context, link.destination, "email.unsubscribed");
}
