// Slack channels that get the cards of the asks routed to a group.

import { administer, type Context } from "../actions/context.ts";
import { managedDestination, removeDestination, viewDestination } from "../actions/destinations.ts";
import { plain } from "../chat/card/text.ts";
import { newChat } from "../chat/pairing.ts";
import { invalid } from "../contract/errors.ts";
import type { SlackChannel, SlackChannelInput } from "../contract/slack.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import { recordsOf } from "../records/database.ts";
import {
  addDestination,
  type Destination,
  destinationsAt,
  pageOfDestinations,
} from "../records/destinations.ts";
import { findGroup } from "../records/groups.ts";
import { findOwner } from "../records/members.ts";
import { requireAdmin } from "../rules/access.ts";
import { newId } from "../rules/ids.ts";
import { GROUP_CHANNEL } from "../rules/subscription.ts";
import { apiOf } from "./account.ts";
import { refusalOf, requireAccount } from "./actions.ts";
import { messageOf } from "./card/blocks.ts";
import { type Place, placeOf } from "./wire.ts";

function viewChannel(destination: Destination): SlackChannel {
  const { memberId: _owner, ...shared } = viewDestination(destination);
  const { groupId = "", name } = placeOf(destination);
  return { ...shared, groupId, channel: name };
}

export function listSlackChannels(context: Context, query: PageQuery): Promise<Page<SlackChannel>> {
  requireAdmin(context.actor, "admin");
  const all = { channel: GROUP_CHANNEL, memberId: null };
  return pageOfDestinations(recordsOf(context.env), all, query, viewChannel);
}

export async function addSlackChannel(context: Context, input: SlackChannelInput): Promise<SlackChannel> {
  const { env, origin, actor } = context;
  requireAdmin(actor, "admin");
  const db = recordsOf(env);
  const api = await apiOf(env, await requireAccount(env));
  const group = await findGroup(db, input.groupId);
  if (!group) throw invalid("groupId", "There is no such group.");
  // Posting shows that the app may, and gives the channel's id with no right to list channels.
  const notice = `Asks that are routed to ${group.name} will appear here. Everyone in this channel can read them.`;
  const posted = await api("chat.postMessage", { channel: input.channel, ...messageOf([plain(notice)]) });
  if (!posted.ok)
    throw refusalOf(posted, "channel", "Check the name, and send /invite @Holdpoint in that channel.");
  const config: Place = {
    id: posted.result.channel ?? input.channel,
    name: input.channel,
    groupId: group.id,
  };
  const known = (await destinationsAt(db, GROUP_CHANNEL, config.id)).find(
    (each) => placeOf(each).groupId === group.id,
  );
  if (known) return viewChannel(known);
  // A destination ends with its member, and this one must outlast the admin who added it.
  const memberId = (await findOwner(db))?.id ?? actor.id;
  const added = newChat({
    id: newId("slc"),
    channel: GROUP_CHANNEL,
    memberId,
    address: config.id,
    config,
    origin,
  });
  const data = { group: group.name, channel: config.name };
  await administer(context, { type: "slack.channel_added", subject: added.id, data }, [
    addDestination(db, added),
  ]);
  return viewChannel(added);
}

export async function removeSlackChannel(context: Context, id: string): Promise<SlackChannel> {
  requireAdmin(context.actor, "admin");
  const destination = await managedDestination(context, GROUP_CHANNEL, id, "channel");
  await removeDestination(context, destination, "slack.channel_removed");
  return viewChannel(destination);
}
