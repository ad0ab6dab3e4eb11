import { Hono } from "hono";
import { cors } from "hono/cors";
import { publicKeys } from "../actions/proof.ts";
import { allowedOrigins } from "../actions/workspace.ts";
import { Problem } from "../contract/errors.ts";
import { type Http, problemResponse } from "../http/app.ts";
import { openApiJson } from "./document.ts";
import { endpoints } from "./routes/index.ts";

export const api = new Hono<Http>();

const forAllowedOrigins = cors({
  origin: async (origin, c) => ((await allowedOrigins(c.env)).includes(origin) ? origin : null),
  allowHeaders: ["Authorization", "Content-Type", "Idempotency-Key"],
  exposeHeaders: ["Retry-After", "X-Request-Id"],
  maxAge: 600,
});

const forAnyOrigin = cors({ allowHeaders: ["Authorization"], allowMethods: ["GET"] });

// To a page, a refused origin looks like a dead network. So the first route that it calls lets it read why.
api.use("/v1/cards", async (c, next) => {
  const origin = c.req.header("Origin");
  if (!origin || (await allowedOrigins(c.env)).includes(origin)) return next();
  const detail = "This origin is not allowed. Have an admin add it to `embedOrigins` in the settings.";
  return forAnyOrigin(c, async () => {
    c.res = problemResponse(new Problem("forbidden", detail, { reason: "origin_not_allowed" }));
  });
});

api.use("/v1/*", (c, next) => (c.req.header("Origin") ? forAllowedOrigins(c, next) : next()));

for (const { method, path, handle } of endpoints) api.on(method, path.replace(/\{(\w+)\}/g, ":$1"), handle);

api.get("/openapi.json", (c) =>
  c.body(openApiJson(), 200, { "Content-Type": "application/json", "Cache-Control": "no-store" }),
);

api.get("/.well-known/jwks.json", async (c) =>
  c.json(await publicKeys(c.env), 200, { "Cache-Control": "max-age=600" }),
);

export function noSuchRoute(method: string): Problem {
  return new Problem(
    "not_found",
    `No route takes ${method} on this path. /openapi.json lists them; percent-encode ids in paths.`,
  );
}
