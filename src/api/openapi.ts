import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import { z } from "zod";
import { ProblemBody } from "../contract/errors.ts";
import { Name } from "../contract/values.ts";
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

export function openApiDocument(endpoints: Endpoint[]): unknown {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent("securitySchemes", "bearer", {
    type: "http",
    scheme: "bearer",
    description: "An agent key (hpa_) or a member token (hpm_).",
  });
  for (const route of endpoints) app.openAPIRegistry.registerPath(describe(route));
  const info = {
    title: "Holdpoint",
    version: "1",
    description: "Where an AI agent stops and a person decides.",
  };
  return app.getOpenAPI31Document({ openapi: "3.1.0", info });
}
