import type { DeliveryAttempt } from "../contract/delivery.ts";
import { invalid } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import type { PushDevice, PushKey, PushSubscriptionInput } from "../contract/push.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import { courierOf, dismissCouriers } from "../delivery/courier/stub.ts";
import { ALERTED } from "../delivery/news.ts";
import { guardedUrl } from "../delivery/post.ts";
import type { Device } from "../delivery/push/channel.ts";
import { vapidPublicKey } from "../delivery/push/vapid.ts";
import { recordsOf } from "../records/database.ts";
import {
  addDestination,
  type Destination,
  deleteDestination,
  destinationsAt,
  healthy,
} from "../records/destinations.ts";
import { everyItem } from "../records/paging.ts";
import { fingerprint, newId } from "../rules/ids.ts";
import { administer, type Context } from "./context.ts";
import {
  listOwnDestinations,
  managedDestination,
  removeDestination,
  requireKeeper,
  viewDestination,
} from "./destinations.ts";

const channel = "push";

const managed = (context: Context, id: string) => managedDestination(context, channel, id, "subscription");

function viewDevice(destination: Destination): PushDevice {
  return {
    ...viewDestination(destination),
    endpoint: destination.address,
    label: (destination.config as Device).label,
  };
}

async function requireCurvePoint(p256dh: string): Promise<void> {
  try {
    const curve = { name: "ECDH", namedCurve: "P-256" };
    await crypto.subtle.importKey("raw", Buffer.from(p256dh, "base64"), curve, false, []);
  } catch {
    throw invalid("keys.p256dh", "Not a P-256 public key. Send it as the browser gave it.");
  }
}

export async function readPushKey(context: Context): Promise<PushKey> {
  requireKeeper(context);
  return { publicKey: await vapidPublicKey(context.env) };
}

/** Safe to repeat. A browser has one subscription, so it passes to whoever subscribed there last. */
export async function subscribeToPush(
  context: Context,
  { endpoint, keys, label }: PushSubscriptionInput,
): Promise<PushDevice> {
  const { env, origin, credential } = context;
  const memberId = requireKeeper(context).id;
  const address = guardedUrl(env, endpoint, "endpoint");
  await requireCurvePoint(keys.p256dh);
  const db = recordsOf(env);
  const id = `psh_${fingerprint([memberId, address, keys.p256dh, keys.auth].join("\n"), 16)}`;
  const known = await destinationsAt(db, channel, address);
  const browserId = credential?.kind === "browser" ? credential.id : undefined;
  const same = known.find((destination) => destination.id === id);
  // After a fresh sign-in it is made again, so that signing out of that one ends it.
  if (same && (!browserId || (same.config as Device).browserId === browserId)) return viewDevice(same);
  const config: Device = { keys, label: label ?? null, browserId };
  const row = {
    id,
    channel,
    memberId,
    agentId: null,
    types: ALERTED,
    address,
    config,
    origin,
    createdAt: Date.now(),
    ...healthy,
  };
  await administer(context, { type: "push.subscribed", subject: id, data: { label: config.label } }, [
    ...[...known, row].map((old) => deleteDestination(db, old.id)),
    addDestination(db, row),
  ]);
  await dismissCouriers(env, known);
  return viewDevice(row);
}

export function listPushDevices(context: Context, query: PageQuery): Promise<Page<PushDevice>> {
  return listOwnDestinations(context, channel, query, viewDevice);
}

export async function unsubscribeFromPush(context: Context, id: string): Promise<PushDevice> {
  const destination = await managed(context, id);
  await removeDestination(context, destination, "push.unsubscribed");
  return viewDevice(destination);
}

/** A browser that is signed out, perhaps on a lost phone, must stop showing what agents ask. */
export async function unsubscribeBrowser(context: Context, browserId: string): Promise<void> {
  const own = everyItem((cursor) =>
    listOwnDestinations(context, channel, { cursor, limit: limits.pageSize }, (row) => row),
  );
  for await (const destination of own) {
    if ((destination.config as Device).browserId === browserId)
      await removeDestination(context, destination, "push.unsubscribed");
  }
}

/** Sends a notification, and waits for the push service to take it. */
export async function testPush(context: Context, id: string): Promise<DeliveryAttempt> {
  await managed(context, id);
  return courierOf(context.env, id).test(id, newId("evt"));
}
