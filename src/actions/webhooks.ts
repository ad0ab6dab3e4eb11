import type { DeliveryAttempt } from "../contract/delivery.ts";
import { invalid, Problem } from "../contract/errors.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import {
  type RotationInput,
  type Webhook,
  type WebhookChange,
  type WebhookDetail,
  type WebhookInput,
  WebhookType,
  type WebhookWithSecret,
} from "../contract/webhook.ts";
import { courierOf, dismissCouriers } from "../delivery/courier/stub.ts";
import { guardedUrl } from "../delivery/post.ts";
import { sealHeaders, type WebhookConfig } from "../delivery/webhook/config.ts";
import { eventTypeOf, eventTypesIn, noticeTypesFor } from "../delivery/webhook/events.ts";
import { newSigningSecret } from "../delivery/webhook/signing.ts";
import { revokedAmong } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import {
  addDestination,
  changeDestination,
  type Destination,
  healthy,
  pageOfDestinations,
  patchDestinationConfig,
} from "../records/destinations.ts";
import { entitlementsOf, findMember } from "../records/members.ts";
import { mapPage } from "../records/paging.ts";
import { isAdmin, isEntitled } from "../rules/access.ts";
import { changesTo } from "../rules/changes.ts";
import { newId } from "../rules/ids.ts";
import { iso, SECOND } from "../rules/time.ts";
import { managedAgent } from "./agents.ts";
import { administer, type Context } from "./context.ts";
import { managedDestination, removeDestination, requireKeeper, viewDestination } from "./destinations.ts";

const channel = "webhook";

const managed = (context: Context, id: string) => managedDestination(context, channel, id, "webhook");

/** The rest of a URL may hold a token, which the audit log must not keep. */
const hostOf = ({ address }: Destination) => new URL(address).host;

const asSent = (attempt: DeliveryAttempt) => ({ ...attempt, type: eventTypeOf(attempt.type) });

/** Reads what the webhooks' makers may see today, and gives for each webhook why it misses events, if it does. */
async function warningsFor({ env }: Context, webhooks: Destination[]) {
  const db = recordsOf(env);
  const [makers, revoked] = await Promise.all([
    entitlementsOf(
      db,
      webhooks.map(({ memberId }) => memberId),
    ),
    revokedAmong(
      db,
      webhooks.flatMap(({ agentId }) => agentId ?? []),
    ),
  ]);
  return ({ memberId, agentId }: Destination): string | null => {
    const found = makers.find(({ id }) => id === memberId);
    if (!found) return "It hears nothing, because the member who made it has been removed. Make a new one.";
    const maker = { ...found, type: "member", scope: "read" } as const;
    if (agentId === null) {
      if (isAdmin(maker)) return null;
      const hears =
        maker.agentIds.length > 0 ? "only the agents that they operate or respond for" : "nothing";
      return `${maker.name}, who made it, is no longer an admin, so it hears ${hears}. An admin can make a new one.`;
    }
    if (revoked.includes(agentId)) return "It hears nothing more, because its agent has been revoked.";
    if (isEntitled(maker, agentId)) return null;
    return `It hears nothing, because ${maker.name}, who made it, can no longer see its agent. Make them a responder, or make a new one.`;
  };
}

async function describe(context: Context, destination: Destination): Promise<Webhook> {
  return viewWebhook(destination, (await warningsFor(context, [destination]))(destination));
}

function viewWebhook(destination: Destination, warning: string | null): Webhook {
  const { previous, format = "standard", headers } = destination.config as WebhookConfig;
  const until = previous?.until ?? 0;
  return {
    ...viewDestination(destination),
    url: destination.address,
    events: eventTypesIn(destination.types),
    agentId: destination.agentId,
    enabled: destination.disabledAt === null,
    format,
    headerNames: headers?.names ?? [],
    warning,
    previousSecretUntil: until > Date.now() ? iso(until) : null,
  };
}

export async function createWebhook(context: Context, input: WebhookInput): Promise<WebhookWithSecret> {
  const { env, origin } = context;
  const member = requireKeeper(context);
  const agentId = input.agentId == null ? null : (await managedAgent(context, input.agentId)).id;
  if (agentId === null && !isAdmin(member))
    throw new Problem(
      "forbidden",
      "Only an admin may follow every agent. Give the `agentId` of one that you operate.",
    );
  const address = guardedUrl(env, input.url);
  const id = newId("whk");
  const { secret, sealed } = await newSigningSecret(env, id);
  const headers = await sealHeaders(env, id, input.headers ?? {});
  const config: WebhookConfig = { current: sealed, format: input.format ?? undefined, headers };
  const types = noticeTypesFor(input.events ?? WebhookType.options);
  const row = {
    id,
    channel,
    memberId: member.id,
    agentId,
    types,
    address,
    config,
    origin,
    createdAt: Date.now(),
    ...healthy,
  };
  const webhook = viewWebhook(row, null);
  const { events, format, headerNames } = webhook;
  const data = { host: hostOf(row), events, format, headerNames };
  await administer(context, { type: "webhook.created", subject: id, agentId, data }, [
    addDestination(recordsOf(env), row),
  ]);
  return { webhook, secret };
}

export async function listWebhooks(context: Context, query: PageQuery): Promise<Page<Webhook>> {
  const member = requireKeeper(context);
  const memberId = isAdmin(member) ? null : member.id;
  const page = await pageOfDestinations(recordsOf(context.env), { channel, memberId }, query, (row) => row);
  const warningOf = await warningsFor(context, page.items);
  return mapPage(page, (row) => viewWebhook(row, warningOf(row)));
}

export async function readWebhook(context: Context, id: string): Promise<WebhookDetail> {
  const webhook = await describe(context, await managed(context, id));
  return { ...webhook, waiting: await courierOf(context.env, id).waiting() };
}

export async function changeWebhook(
  context: Context,
  id: string,
  { url, events, enabled, headers, format }: WebhookChange,
): Promise<Webhook> {
  const { env } = context;
  const db = recordsOf(env);
  const before = await managed(context, id);
  if (enabled && !(await findMember(db, before.memberId)))
    throw invalid("enabled", "The member who made this webhook has been removed. Make a new one.");
  const address = url === undefined ? before.address : guardedUrl(env, url);
  const config = { ...(before.config as WebhookConfig), ...(format && { format }) };
  // Otherwise whoever may edit a webhook could read its headers, by pointing it at a server of their own.
  if (address !== before.address && config.headers && !headers)
    throw invalid("headers", "Its headers were given for the old URL. Give them again, or remove them.");
  if (headers) config.headers = await sealHeaders(env, id, headers);
  // The URL and its headers are written together, so that two changes at once cannot mix them.
  const retargeted = address !== before.address || headers !== undefined;
  const change = {
    ...(retargeted && { address }),
    ...(events && { types: noticeTypesFor(events) }),
    ...(enabled === true && before.disabledAt !== null && healthy),
    ...(enabled === false && { disabledAt: before.disabledAt ?? Date.now() }),
  };
  const after = { ...before, ...change, config };
  const webhook = await describe(context, after);
  const was = viewWebhook(before, null);
  const changes = changesTo(was, {
    events: webhook.events,
    enabled: webhook.enabled,
    format: webhook.format,
  });
  // A new value under the same name is a change too.
  if (headers) changes.headers = { from: was.headerNames, to: webhook.headerNames };
  if (after.address !== before.address)
    changes.url = { from: `${hostOf(before)}/…`, to: `${hostOf(after)}/…` };
  const data = { host: hostOf(after), events: webhook.events, enabled: webhook.enabled, changes };
  await administer(context, { type: "webhook.changed", subject: id, agentId: after.agentId, data }, [
    patchDestinationConfig(db, id, { format, ...(retargeted && { headers: config.headers ?? null }) }),
    ...(Object.keys(change).length > 0 ? [changeDestination(db, id, change)] : []),
  ]);
  if (enabled === false) await dismissCouriers(env, [after]);
  return webhook;
}

export async function deleteWebhook(context: Context, id: string): Promise<Webhook> {
  const destination = await managed(context, id);
  await removeDestination(context, destination, "webhook.deleted");
  return describe(context, destination);
}

export async function rotateWebhookSecret(
  context: Context,
  id: string,
  input: RotationInput,
): Promise<WebhookWithSecret> {
  const destination = await managed(context, id);
  const { secret, sealed } = await newSigningSecret(context.env, id);
  const before = destination.config as WebhookConfig;
  const overlap = { sealed: before.current, until: Date.now() + input.overlapSeconds * SECOND };
  const config: WebhookConfig = {
    ...before,
    current: sealed,
    previous: input.overlapSeconds > 0 ? overlap : undefined,
  };
  await administer(
    context,
    { type: "webhook.rotated", subject: id, agentId: destination.agentId, data: input },
    [
      patchDestinationConfig(recordsOf(context.env), id, {
        current: sealed,
        previous: config.previous ?? null,
      }),
    ],
  );
  return { webhook: await describe(context, { ...destination, config }), secret };
}

export async function listWebhookAttempts(
  context: Context,
  id: string,
  query: PageQuery,
): Promise<Page<DeliveryAttempt>> {
  await managed(context, id);
  return mapPage(await courierOf(context.env, id).attempts(query), asSent);
}

/** Sends a `webhook.test` event, and waits for the receiver's reply. */
export async function testWebhook(context: Context, id: string): Promise<DeliveryAttempt> {
  await managed(context, id);
  return asSent(await courierOf(context.env, id).test(id, newId("evt")));
}

/** Sends an event again under its own id, and waits for the receiver's reply. */
export async function redeliverWebhook(
  context: Context,
  id: string,
  eventId: string,
): Promise<DeliveryAttempt> {
  const { agentId } = await managed(context, id);
  const attempt = await courierOf(context.env, id).redeliver(id, eventId);
  await administer(context, { type: "webhook.redelivered", subject: id, agentId, data: { eventId } }, []);
  return asSent(attempt);
}
