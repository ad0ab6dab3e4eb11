import { Hono } from "hono";
import { bearerContext, visitOf } from "../actions/context.ts";
import { Problem } from "../contract/errors.ts";
import type { Env } from "../env.ts";
import { type Http, problemOf } from "../http/app.ts";
import { readBody } from "../http/body.ts";
import { requireAgent } from "../rules/access.ts";

const LOOPBACK = new Set(["localhost", "127.0.0.1", "[::1]"]);

/** After DNS rebinding a stranger's page has the same origin as the request, so that alone proves nothing. */
function isOwnOrigin(origin: string, env: Env, requestUrl: string): boolean {
  if (env.HOLDPOINT_PUBLIC_URL && origin === new URL(env.HOLDPOINT_PUBLIC_URL).origin) return true;
  const reached = new URL(requestUrl);
  return LOOPBACK.has(reached.hostname) && origin === reached.origin;
}

export const mcp = new Hono<Http>().all("/mcp", async (c) => {
  const origin = c.req.header("Origin");
  if (origin !== undefined && !isOwnOrigin(origin, c.env, c.req.url))
    throw new Problem("forbidden", "A web page may not call /mcp. Call it from a server, with no Origin.");
  const context = await bearerContext(visitOf(c.env, "mcp", c.req.url), c.req.header("Authorization"));
  requireAgent(context.actor);
  const body = await readBody(c);
  // Self-hosted, the MCP library loads on first use. On Cloudflare, src/worker.ts has loaded it.
  const { serveMcp } = await import("./server.ts");
  const response = await serveMcp(c.req.raw, body, context, (error) => problemOf(error, c));
  response.headers.set("Cache-Control", "no-store");
  return response;
});
