import { Hono } from "hono";
import { api, noSuchRoute } from "./api/app.ts";
import { socketDoor } from "./api/socket.ts";
import { Courier } from "./delivery/courier/object.ts";
import { emailChannel } from "./delivery/email/channel.ts";
import { pushChannel } from "./delivery/push/channel.ts";
import { webhookChannel } from "./delivery/webhook/channel.ts";
import {
  type Http,
  keepCodesOutOfLogs,
  problemOf,
  problemResponse,
  traced,
  withinCapacity,
} from "./http/app.ts";
import { mcp } from "./mcp/route.ts";
import { pages } from "./pages/app.tsx";
import { missingPage } from "./pages/errors.tsx";
import { SessionObject as Session } from "./session/object.ts";
import { slack } from "./slack/app.ts";
import { slackChannels } from "./slack/channel.ts";
import { telegram } from "./telegram/app.ts";
import { telegramChannel } from "./telegram/channel.ts";

export { InboxObject } from "./delivery/inbox.ts";
export { SlackObject } from "./slack/bot/object.ts";
export { TaskObject } from "./task/object.ts";
export { TelegramObject } from "./telegram/bot/object.ts";
export { TerminalObject } from "./terminal/object.ts";
export { WorkspaceObject } from "./workspace/object.ts";

export class SessionObject extends Session {
  protected override readonly socketDoor = socketDoor;
}

export class CourierObject extends Courier {
  protected override readonly channels = [
    webhookChannel,
    pushChannel,
    emailChannel,
    telegramChannel,
    ...slackChannels,
  ];
}

const app = new Hono<Http>();

app.use(keepCodesOutOfLogs, traced, withinCapacity);
app.route("/", telegram);
app.route("/", slack);
app.route("/", api);
app.route("/", mcp);
app.route("/", pages);
app.notFound((c) => missingPage(c) ?? problemResponse(noSuchRoute(c.req.method)));
app.onError(async (error, c) => problemResponse(await problemOf(error, c)));

export default { fetch: app.fetch };
