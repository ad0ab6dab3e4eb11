import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import { z } from "zod";
import { ProblemBody } from "../contract/problem-body.ts";
import { Name } from "../contract/values.ts";
import { WebhookEvent } from "../contract/webhook.ts";
import type { Endpoint } from "./endpoint.ts";

const meanings: Record<number, string> = {
  101: "The WebSocket is open.",
  200: "Done, or replayed.",
  201: "Created.",
  202: "Held for review, and not yet accepted.",
  204: "Done.",
};

function describe({
  id,
  method,
  path,
  summary,
  access,
  open,
  query,
  body,
  looseBody,
  idempotent,
  embeddable,
  forGuests,
  statuses = [200],
  reply,
}: Endpoint): RouteConfig {
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()]);
  const schema = body ?? looseBody;
  const content =
    typeof reply === "string"
      ? { [reply]: { schema: z.string() } }
      : { "application/json": { schema: reply } };
  return {
    operationId: id,
    method,
    path,
    summary,
    description: `Who: ${access}${embeddable ? " An embed link, for its own session." : ""}${forGuests ? " A guest, for their own asks." : ""}`,
    tags: [path.split("/")[2] ?? "server"],
    security: open ? [] : [{ bearer: [] }],
    request: {
      ...(names.length > 0 && { params: z.object(Object.fromEntries(names)) }),
      ...(query && { query }),
      ...(idempotent && { headers: z.object({ "Idempotency-Key": Name.optional() }) }),
      ...(schema && { body: { content: { "application/json": { schema } } } }),
    },
    responses: {
      ...Object.fromEntries(
        statuses.map((status) => [
          status,
          { description: meanings[status], ...(status !== 101 && status !== 204 && { content }) },
        ]),
      ),
      default: {
        description: "A refusal.",
        content: { "application/problem+json": { schema: ProblemBody } },
      },
    },
  };
}

type EventType = WebhookEvent["type"];

const occasions: Record<EventType, string> = {
  "ask.created": "An ask is made, or passes review",
  "ask.settled": "An ask is decided, expires or is cancelled",
  "ask.consumed": "An agent returns its receipt, or claims an approval",
  "ask.executed": "An agent reports how an approved call went",
  "session.ended": "A run ends",
  "task.blocked": "A task gets its first blocker",
  "task.unblocked": "A task loses its last blocker",
  "task.completed": "A task is completed",
  "task.cancelled": "A task is cancelled",
  "task.resume": "An answer is waiting for a new run",
  "webhook.test": "A member asks for a test",
};

const SignatureHeaders = z.object({
  "webhook-id": z.string().meta({ description: "The same when a delivery is repeated." }),
  "webhook-timestamp": z.string().meta({ description: "When this attempt was signed, in epoch seconds." }),
  "webhook-signature": z
    .string()
    .meta({ description: "`v1,` and a base64 HMAC-SHA256, once for each secret." }),
});

function describeWebhook(type: EventType, event: z.ZodObject): RouteConfig {
  const schema = event.extend({ type: z.literal(type) });
  return {
    operationId: `on.${type}`.replace(/\.(\w)/g, (_, letter: string) => letter.toUpperCase()),
    method: "post",
    path: type,
    summary: occasions[type],
    description: "Signed as Standard Webhooks, and delivered at least once. This is the `standard` format.",
    security: [],
    request: {
      headers: SignatureHeaders,
      body: { required: true, content: { "application/json": { schema } } },
    },
    responses: {
      "2XX": { description: "Received." },
      410: { description: "Disables the webhook." },
      default: { description: "The event is sent again later." },
    },
  };
}

export function openApiDocument(endpoints: Endpoint[]): unknown {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent("securitySchemes", "bearer", {
    type: "http",
    scheme: "bearer",
    description: "An agent key (hpa_) or a member token (hpm_).",
  });
  for (const route of endpoints) app.openAPIRegistry.registerPath(describe(route));
  for (const event of WebhookEvent.options)
    for (const type of event.shape.type.options)
      app.openAPIRegistry.registerWebhook(describeWebhook(type, event));
  const info = {
    title: "Holdpoint",
    version: "1",
    description: "Where an AI agent stops and a person decides.",
  };
  return app.getOpenAPI31Document({ openapi: "3.1.0", info });
}
