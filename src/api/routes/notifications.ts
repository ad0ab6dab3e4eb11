import {
  confirmEmail,
  connectEmail,
  disconnectEmail,
  readEmailServer,
  readOwnEmail,
  removeOwnEmail,
  setOwnEmail,
  testOwnEmail,
} from "../../actions/email.ts";
import { changePreferences, readPreferences } from "../../actions/preferences.ts";
import { DeliveryAttempt } from "../../contract/delivery.ts";
import {
  EmailConfirmation,
  EmailServer,
  EmailServerInput,
  OwnEmail,
  OwnEmailInput,
  Preferences,
  PreferencesChange,
} from "../../contract/notifications.ts";
import { endpoint, openEndpoint } from "../endpoint.ts";

const admins = "an admin (`admin`).";
const members = "a member (`admin`).";

export const notificationRoutes = [
  endpoint(
    {
      id: "getNotificationPreferences",
      method: "get",
      path: "/v1/me/notifications",
      summary: "How I am told",
      access: members,
      reply: Preferences,
    },
    (context) => readPreferences(context),
  ),
  endpoint(
    {
      id: "updateNotificationPreferences",
      method: "patch",
      path: "/v1/me/notifications",
      summary: "Change how I am told",
      access: members,
      body: PreferencesChange,
      reply: Preferences,
    },
    (context, { body }) => changePreferences(context, body),
  ),
  endpoint(
    {
      id: "connectMailServer",
      method: "put",
      path: "/v1/email",
      summary: "Connect the workspace's mail server",
      access: admins,
      body: EmailServerInput,
      reply: EmailServer,
    },
    (context, { body }) => connectEmail(context, body),
  ),
  endpoint(
    {
      id: "getMailServer",
      method: "get",
      path: "/v1/email",
      summary: "Whether a mail server is connected and, for admins, whether it fails",
      access: "a member (`read`).",
      reply: EmailServer,
    },
    (context) => readEmailServer(context),
  ),
  endpoint(
    {
      id: "disconnectMailServer",
      method: "delete",
      path: "/v1/email",
      summary: "Disconnect the mail server, and drop every member's address",
      access: admins,
      reply: EmailServer,
    },
    (context) => disconnectEmail(context),
  ),
  endpoint(
    {
      id: "setMyEmail",
      method: "put",
      path: "/v1/me/email",
      summary: "Set my address, and mail it a link that confirms it",
      access: members,
      body: OwnEmailInput,
      statuses: [202],
      reply: OwnEmail,
    },
    (context, { body }) => setOwnEmail(context, body),
  ),
  endpoint(
    {
      id: "getMyEmail",
      method: "get",
      path: "/v1/me/email",
      summary: "My address",
      access: members,
      reply: OwnEmail,
    },
    (context) => readOwnEmail(context),
  ),
  endpoint(
    {
      id: "deleteMyEmail",
      method: "delete",
      path: "/v1/me/email",
      summary: "Stop mailing me",
      access: members,
      reply: OwnEmail,
    },
    (context) => removeOwnEmail(context),
  ),
  endpoint(
    {
      id: "testMyEmail",
      method: "post",
      path: "/v1/me/email/test",
      summary: "Send me a test mail, and report how it went",
      access: members,
      reply: DeliveryAttempt,
    },
    (context) => testOwnEmail(context),
  ),
  openEndpoint(
    {
      id: "confirmEmail",
      method: "post",
      path: "/v1/email/confirm",
      summary: "Confirm an address",
      access: "anyone with the code from the mail.",
      body: EmailConfirmation,
      reply: OwnEmail,
    },
    (visit, { body }) => confirmEmail(visit, body.code),
  ),
];
