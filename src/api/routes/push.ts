import {
  listPushDevices,
  readPushKey,
  subscribeToPush,
  testPush,
  unsubscribeFromPush,
} from "../../actions/push.ts";
import { DeliveryAttempt } from "../../contract/delivery.ts";
import { PushDevice, PushKey, PushSubscriptionInput } from "../../contract/push.ts";
import { PageQuery, pageOf } from "../../contract/values.ts";
import { endpoint } from "../endpoint.ts";

const members = "a member (`admin`).";
const keepers = "its member, or an admin (`admin`).";

export const pushRoutes = [
  endpoint(
    {
      id: "getPushKey",
      method: "get",
      path: "/v1/push/key",
      summary: "The key that a browser subscribes with",
      access: members,
      reply: PushKey,
    },
    (context) => readPushKey(context),
  ),
  endpoint(
    {
      id: "createPushSubscription",
      method: "post",
      path: "/v1/push/subscriptions",
      summary: "Send my notifications to a browser",
      access: members,
      body: PushSubscriptionInput,
      statuses: [201],
      reply: PushDevice,
    },
    (context, { body }) => subscribeToPush(context, body),
  ),
  endpoint(
    {
      id: "listPushSubscriptions",
      method: "get",
      path: "/v1/push/subscriptions",
      summary: "List the browsers that get my notifications",
      access: members,
      query: PageQuery,
      reply: pageOf(PushDevice),
    },
    (context, { query }) => listPushDevices(context, query),
  ),
  endpoint(
    {
      id: "deletePushSubscription",
      method: "delete",
      path: "/v1/push/subscriptions/{id}",
      summary: "Stop notifying a browser",
      access: keepers,
      reply: PushDevice,
    },
    (context, { params }) => unsubscribeFromPush(context, params.id),
  ),
  endpoint(
    {
      id: "testPushSubscription",
      method: "post",
      path: "/v1/push/subscriptions/{id}/test",
      summary: "Send a test notification, and report how it went",
      access: keepers,
      reply: DeliveryAttempt,
    },
    (context, { params }) => testPush(context, params.id),
  ),
];
