import { sealGuestToken } from "../auth/guest-tokens.ts";
import { identifyGuestKey } from "../auth/identity.ts";
import type { Ask } from "../contract/ask.ts";
import { Problem } from "../contract/errors.ts";
import type { GuestLink, GuestLinkInput } from "../contract/guest.ts";
import { guestTopic, parkOnInbox } from "../delivery/inbox.ts";
import { recordsOf } from "../records/database.ts";
import { asksOfGuest } from "../records/inbox.ts";
import { requireGuest } from "../rules/access.ts";
import { viewAsk } from "../rules/ask/view.ts";
import { fingerprint } from "../rules/ids.ts";
import { guestUrl } from "../rules/links.ts";
import { iso, SECOND } from "../rules/time.ts";
import { bearerContext, bearerSecret, type Context, type Visit } from "./context.ts";
import { longPoll } from "./waiting.ts";

/** The holder of a guest key, which is no actor: it can do nothing but mint. */
export interface Minter extends Visit {
  keyId: string;
}

export async function minterOf(visit: Visit, authorization: string | undefined): Promise<Minter> {
  const keyId = await identifyGuestKey(visit.env, bearerSecret(authorization));
  if (keyId) return { ...visit, keyId };
  await bearerContext(visit, authorization);
  throw new Problem(
    "forbidden",
    "Only a guest key (hpg_) makes guest links. Make one on the agent's page, and keep it from the agent.",
  );
}

export async function mintGuestLink(
  { env, origin, keyId }: Minter,
  { guest, name = guest, expiresIn }: GuestLinkInput,
): Promise<GuestLink> {
  const expiresAt = Date.now() + Math.round(expiresIn * SECOND);
  const token = await sealGuestToken(env, { keyId, expiresAt, id: guest, name });
  return { url: guestUrl(origin, token), token, expiresAt: iso(expiresAt) };
}

export interface GuestAsks {
  /** Those that are open and the last to close, oldest first. */
  items: Ask[];
  revision: string;
}

export async function listGuestAsks(context: Context): Promise<GuestAsks> {
  const records = await asksOfGuest(recordsOf(context.env), requireGuest(context.actor));
  const items = records.map((ask) => viewAsk(ask, context));
  return { items, revision: fingerprint(items.map(({ id, version }) => `${id}.${version}`).join(), 16) };
}

/** A guest's asks, as soon as they differ from the revision that was `seen`, or after `wait` seconds. */
export function watchGuestAsks(context: Context, seen: string | undefined, wait: number): Promise<GuestAsks> {
  const { agentId, id } = requireGuest(context.actor);
  return longPoll<GuestAsks>(context, seen ? wait : 0, {
    // The socket is opened before the look, so that no change can fall between the two.
    async park() {
      const parked = await parkOnInbox(context.env, guestTopic(agentId, id));
      if ((await listGuestAsks(context)).revision === seen) return parked;
      parked?.close();
      return null;
    },
    read: listGuestAsks,
    done: ({ revision }) => revision !== seen,
  });
}
