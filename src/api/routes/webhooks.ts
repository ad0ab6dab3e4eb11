import {
  changeWebhook,
  createWebhook,
  deleteWebhook,
  listWebhookAttempts,
  listWebhooks,
  readWebhook,
  redeliverWebhook,
  rotateWebhookSecret,
  testWebhook,
} from "../../actions/webhooks.ts";
import { DeliveryAttempt } from "../../contract/delivery.ts";
import { PageQuery, pageOf } from "../../contract/values.ts";
import {
  RotationInput,
  Webhook,
  WebhookChange,
  WebhookDetail,
  WebhookInput,
  WebhookWithSecret,
} from "../../contract/webhook.ts";
import { endpoint } from "../endpoint.ts";

const access = "the member who made it, or an admin (`admin`).";

export const webhookRoutes = [
  endpoint(
    {
      id: "createWebhook",
      method: "post",
      path: "/v1/webhooks",
      summary: "Register a webhook",
      access: "the agent's operator, or an admin (`admin`). Only an admin may leave out `agentId`.",
      body: WebhookInput,
      statuses: [201],
      reply: WebhookWithSecret,
    },
    (context, { body }) => createWebhook(context, body),
  ),
  endpoint(
    {
      id: "listWebhooks",
      method: "get",
      path: "/v1/webhooks",
      summary: "List webhooks",
      access: "a member, for their own; an admin, for all (`admin`).",
      query: PageQuery,
      reply: pageOf(Webhook),
    },
    (context, { query }) => listWebhooks(context, query),
  ),
  endpoint(
    {
      id: "getWebhook",
      method: "get",
      path: "/v1/webhooks/{id}",
      summary: "Read a webhook",
      access,
      reply: WebhookDetail,
    },
    (context, { params }) => readWebhook(context, params.id),
  ),
  endpoint(
    {
      id: "updateWebhook",
      method: "patch",
      path: "/v1/webhooks/{id}",
      summary: "Change, disable or enable a webhook",
      access,
      body: WebhookChange,
      reply: Webhook,
    },
    (context, { params, body }) => changeWebhook(context, params.id, body),
  ),
  endpoint(
    {
      id: "deleteWebhook",
      method: "delete",
      path: "/v1/webhooks/{id}",
      summary: "Delete a webhook",
      access,
      reply: Webhook,
    },
    (context, { params }) => deleteWebhook(context, params.id),
  ),
  endpoint(
    {
      id: "rotateWebhookSecret",
      method: "post",
      path: "/v1/webhooks/{id}/rotate",
      summary: "Replace a webhook's secret",
      access,
      body: RotationInput,
      reply: WebhookWithSecret,
    },
    (context, { params, body }) => rotateWebhookSecret(context, params.id, body),
  ),
  endpoint(
    {
      id: "testWebhook",
      method: "post",
      path: "/v1/webhooks/{id}/test",
      summary: "Send a test event, and report how it went",
      access,
      reply: DeliveryAttempt,
    },
    (context, { params }) => testWebhook(context, params.id),
  ),
  endpoint(
    {
      id: "listWebhookAttempts",
      method: "get",
      path: "/v1/webhooks/{id}/attempts",
      summary: "List a webhook's recent attempts",
      access,
      query: PageQuery,
      reply: pageOf(DeliveryAttempt),
    },
    (context, { params, query }) => listWebhookAttempts(context, params.id, query),
  ),
  endpoint(
    {
      id: "redeliverWebhookEvent",
      method: "post",
      path: "/v1/webhooks/{id}/events/{eventId}/redeliver",
      summary: "Send an event again, and report how it went",
      access,
      reply: DeliveryAttempt,
    },
    (context, { params }) => redeliverWebhook(context, params.id, params.eventId),
  ),
];
