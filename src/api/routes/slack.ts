import {
  SlackChannel,
  SlackChannelInput,
  SlackInput,
  SlackManifest,
  SlackManifestQuery,
  SlackPairing,
  SlackPairingCommand,
  SlackStatus,
} from "../../contract/slack.ts";
import { PageQuery, pageOf } from "../../contract/values.ts";
import {
  connectSlack,
  disconnectSlack,
  listSlackPairings,
  newPairingCommand,
  readManifest,
  readSlack,
  unpairSlack,
} from "../../slack/actions.ts";
import { addSlackChannel, listSlackChannels, removeSlackChannel } from "../../slack/group-channels.ts";
import { endpoint } from "../endpoint.ts";

const admins = "an admin (`admin`).";
const members = "a member (`admin`).";

export const slackRoutes = [
  endpoint(
    {
      id: "getSlackManifest",
      method: "get",
      path: "/v1/slack/manifest",
      summary: "The manifest from which to make the Slack app",
      access: "an admin.",
      query: SlackManifestQuery,
      reply: SlackManifest,
    },
    (context, { query }) => readManifest(context, query.mode),
  ),
  endpoint(
    {
      id: "connectSlack",
      method: "put",
      path: "/v1/slack",
      summary: "Connect a Slack app, by HTTP or by Socket Mode",
      access: admins,
      body: SlackInput,
      reply: SlackStatus,
    },
    (context, { body }) => connectSlack(context, body),
  ),
  endpoint(
    {
      id: "getSlack",
      method: "get",
      path: "/v1/slack",
      summary: "Which Slack workspace is connected, and how",
      access: "a member.",
      reply: SlackStatus,
    },
    (context) => readSlack(context),
  ),
  endpoint(
    {
      id: "disconnectSlack",
      method: "delete",
      path: "/v1/slack",
      summary: "Disconnect Slack, and undo every pairing and channel",
      access: admins,
      reply: SlackStatus,
    },
    (context) => disconnectSlack(context),
  ),
  endpoint(
    {
      id: "createSlackPairing",
      method: "post",
      path: "/v1/slack/pairings",
      summary: "Make a one-time command that pairs a Slack account with me",
      access: members,
      statuses: [201],
      reply: SlackPairingCommand,
    },
    (context) => newPairingCommand(context),
  ),
  endpoint(
    {
      id: "listSlackPairings",
      method: "get",
      path: "/v1/slack/pairings",
      summary: "List my paired Slack accounts",
      access: members,
      query: PageQuery,
      reply: pageOf(SlackPairing),
    },
    (context, { query }) => listSlackPairings(context, query),
  ),
  endpoint(
    {
      id: "deleteSlackPairing",
      method: "delete",
      path: "/v1/slack/pairings/{id}",
      summary: "Unpair a Slack account",
      access: "its member, or an admin (`admin`).",
      reply: SlackPairing,
    },
    (context, { params }) => unpairSlack(context, params.id),
  ),
  endpoint(
    {
      id: "addSlackChannel",
      method: "post",
      path: "/v1/slack/channels",
      summary: "Send a group's cards to a Slack channel, whose readers all see them",
      access: admins,
      statuses: [201],
      body: SlackChannelInput,
      reply: SlackChannel,
    },
    (context, { body }) => addSlackChannel(context, body),
  ),
  endpoint(
    {
      id: "listSlackChannels",
      method: "get",
      path: "/v1/slack/channels",
      summary: "List the Slack channels that get cards",
      access: admins,
      query: PageQuery,
      reply: pageOf(SlackChannel),
    },
    (context, { query }) => listSlackChannels(context, query),
  ),
  endpoint(
    {
      id: "removeSlackChannel",
      method: "delete",
      path: "/v1/slack/channels/{id}",
      summary: "Stop sending cards to a Slack channel",
      access: admins,
      reply: SlackChannel,
    },
    (context, { params }) => removeSlackChannel(context, params.id),
  ),
];
