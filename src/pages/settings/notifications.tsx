import { Hono } from "hono";
import {
  listPushDevices,
  readPushKey,
  subscribeToPush,
  testPush,
  unsubscribeFromPush,
} from "../../actions/push.ts";
import { PushSubscriptionInput } from "../../contract/push.ts";
import { TelegramInput } from "../../contract/telegram.ts";
import { isAdmin } from "../../rules/access.ts";
import { connectTelegram, disconnectTelegram, newPairingLink, readTelegram } from "../../telegram/actions.ts";
import { listPairings, unpair } from "../../telegram/pairings.ts";
import { deviceName } from "../access/device.ts";
import { done } from "../manage/flash.ts";
import { whole } from "../manage/lists.tsx";
import { field, onSubmit, param, parseFields, type View } from "../manage/submission.tsx";
import type { Web, WebContext } from "../web.ts";
import { reportAttempt } from "./attempt-report.ts";
import { emailRoutes, emailSections } from "./email.tsx";
import { settingsPage, settingsPath } from "./frame.tsx";
import { preferenceRoutes, preferencesSection } from "./preferences.tsx";
import { Push } from "./push.tsx";
import { forScript, readJson } from "./script-calls.ts";
import { MadeSlackCommand, slackSection } from "./slack-pairings.tsx";
import { Bot, MadePairingLink, Pairings } from "./telegram.tsx";

const HERE = settingsPath("notifications");

const devicesOf = (c: WebContext) => whole((query) => listPushDevices(c.var.context, query));

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const [devices, bot, pairings] = await Promise.all([
    devicesOf(c),
    readTelegram(context),
    whole((query) => listPairings(context, query)),
  ]);
  const content = (
    <>
      <MadePairingLink />
      <MadeSlackCommand />
      <div class="columns">
        <div>
          <Push devices={devices} origin={context.origin} />
          <Pairings bot={bot} pairings={pairings} />
          {await slackSection(context)}
        </div>
        {isAdmin(context.actor) && <Bot bot={bot} />}
      </div>
      <div class="columns">
        {await preferencesSection(c)}
        {await emailSections(c)}
      </div>
    </>
  );
  return settingsPage(c, "notifications", content, refusal);
};

export const notificationRoutes = new Hono<Web>();

notificationRoutes.get("/notifications", (c) => view(c));
notificationRoutes.route("/", emailRoutes(view));
notificationRoutes.route("/", preferenceRoutes(view));

notificationRoutes.get(
  "/push/endpoints",
  forScript(async (c) => (await devicesOf(c)).map(({ endpoint }) => endpoint)),
);

notificationRoutes.post(
  "/push/key",
  forScript((c) => readPushKey(c.var.context)),
);

notificationRoutes.post(
  "/push/subscribe",
  forScript(async (c) => {
    const subscription = await readJson(c, PushSubscriptionInput);
    return subscribeToPush(c.var.context, { ...subscription, label: deviceName(c.req.header("User-Agent")) });
  }),
);

notificationRoutes.post(
  "/push/:id/test",
  onSubmit(view, async (c) => reportAttempt(c, HERE, await testPush(c.var.context, param(c)))),
);

notificationRoutes.post(
  "/push/:id/remove",
  onSubmit(view, async (c) => {
    await unsubscribeFromPush(c.var.context, param(c));
    return done(c, HERE, "Notifications are off for that device.");
  }),
);

notificationRoutes.post(
  "/telegram",
  onSubmit(view, async (c, form) => {
    await connectTelegram(
      c.var.context,
      parseFields(TelegramInput, { botToken: field(form, "botToken") }, { botToken: "Bot token" }),
    );
    return done(c, HERE, "The bot is connected. Each member can now pair a chat.");
  }),
);

notificationRoutes.post(
  "/telegram/disconnect",
  onSubmit(view, async (c) => {
    await disconnectTelegram(c.var.context);
    return done(c, HERE, "The bot is disconnected.");
  }),
);

notificationRoutes.post(
  "/telegram/pairings",
  onSubmit(view, async (c) => {
    const { url, command } = await newPairingLink(c.var.context);
    return done(c, HERE, "Pair a chat", { secret: url, command, from: "pairing" });
  }),
);

notificationRoutes.post(
  "/telegram/pairings/:id/remove",
  onSubmit(view, async (c) => {
    await unpair(c.var.context, param(c));
    return done(c, HERE, "The chat is unpaired.");
  }),
);
