import { Hono } from "hono";
import { listGroups } from "../../actions/groups.ts";
import { parse } from "../../contract/errors.ts";
import { SlackChannelInput, SlackInput, SlackManifestQuery } from "../../contract/slack.ts";
import {
  connectSlack,
  disconnectSlack,
  newPairingCommand,
  readManifest,
  readSlack,
  unpairSlack,
} from "../../slack/actions.ts";
import { addSlackChannel, listSlackChannels, removeSlackChannel } from "../../slack/group-channels.ts";
import { done } from "../manage/flash.ts";
import { whole } from "../manage/lists.tsx";
import { field, onSubmit, param, parseFields, type View } from "../manage/submission.tsx";
import type { Web } from "../web.ts";
import { detailPage, settingsPath } from "./frame.tsx";
import { App, Channels, FIELDS, SetUp } from "./slack-app.tsx";
import { SLACK_PATH } from "./slack-pairings.tsx";

const NOTIFICATIONS = settingsPath("notifications");
const HEADER = { title: "Slack", detail: "Cards go to paired members, and to a channel for a group." };

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const typedMode = refusal && (refusal.typed.has("appToken") ? "socket" : "http");
  const manifest = readManifest(context, typedMode ?? parse(SlackManifestQuery, c.req.query()).mode);
  const status = await readSlack(context);
  if (!status.mode)
    return detailPage(c, "notifications", HEADER, <SetUp {...manifest} origin={context.origin} />, refusal);
  const [channels, groups] = await Promise.all([
    whole((query) => listSlackChannels(context, query)),
    whole((query) => listGroups(context, query)),
  ]);
  const content = (
    <div class="columns">
      <App status={status} mode={status.mode} doorOpen={context.settings.doors.includes("slack")} />
      <Channels channels={channels} groups={groups} />
    </div>
  );
  return detailPage(c, "notifications", HEADER, content, refusal);
};

export const slackRoutes = new Hono<Web>();

slackRoutes.get("/slack", (c) => view(c));

slackRoutes.post(
  "/slack",
  onSubmit(view, async (c, form) => {
    const given = Object.keys(FIELDS).flatMap((name) => (form.has(name) ? [[name, field(form, name)]] : []));
    await connectSlack(c.var.context, parseFields(SlackInput, Object.fromEntries(given), FIELDS));
    return done(c, SLACK_PATH, "Slack is connected. Each member can pair their account under Notifications.");
  }),
);

slackRoutes.post(
  "/slack/disconnect",
  onSubmit(view, async (c) => {
    await disconnectSlack(c.var.context);
    return done(c, SLACK_PATH, "Slack is disconnected.");
  }),
);

slackRoutes.post(
  "/slack/channels",
  onSubmit(view, async (c, form) => {
    const given = { groupId: field(form, "groupId"), channel: field(form, "channel") };
    await addSlackChannel(c.var.context, parseFields(SlackChannelInput, given, { channel: "Channel" }));
    return done(c, SLACK_PATH, "The channel is added.");
  }),
);

slackRoutes.post("/slack/channels/:id/remove", async (c) => {
  await removeSlackChannel(c.var.context, param(c));
  return done(c, SLACK_PATH, "The channel is removed.");
});

slackRoutes.post("/slack/pairings", async (c) => {
  const { command } = await newPairingCommand(c.var.context);
  return done(c, NOTIFICATIONS, "Pair your Slack account", { secret: command, from: "slack" });
});

slackRoutes.post("/slack/pairings/:id/remove", async (c) => {
  await unpairSlack(c.var.context, param(c));
  return done(c, NOTIFICATIONS, "The Slack account is unpaired.");
});
