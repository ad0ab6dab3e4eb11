import { Hono } from "hono";
import {
  listPushDevices,
  readPushKey,
  subscribeToPush,
  testPush,
  unsubscribeFromPush,
} from "../../actions/push.ts";
import { PushSubscriptionInput } from "../../contract/push.ts";
import { deviceName } from "../access/device.ts";
import { done } from "../manage/flash.ts";
import { whole } from "../manage/lists.tsx";
import { onSubmit, param, type View } from "../manage/submission.tsx";
import type { Web, WebContext } from "../web.ts";
import { reportAttempt } from "./attempt-report.ts";
import { settingsPage, settingsPath } from "./frame.tsx";
import { Push } from "./push.tsx";
import { forScript, readJson } from "./script-calls.ts";

const HERE = settingsPath("notifications");

const devicesOf = (c: WebContext) => whole((query) => listPushDevices(c.var.context, query));

const view: View = async (c, refusal) => {
  const content = (
    <div class="columns">
      <Push devices={await devicesOf(c)} origin={c.var.context.origin} />
    </div>
  );
  return settingsPage(c, "notifications", content, refusal);
};

export const notificationRoutes = new Hono<Web>();

notificationRoutes.get("/notifications", (c) => view(c));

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
