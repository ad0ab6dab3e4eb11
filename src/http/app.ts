import { defineMiddleware } from "hono/handler";
import { routePath } from "hono/route";
import { Problem } from "../contract/errors.ts";
import { type Env, isSelfHosted } from "../env.ts";
import { newId } from "../rules/ids.ts";
import { requests, requireRoom } from "../storage/capacity.ts";
import { fullProblem } from "../storage/full.ts";
import { describeError, log, withoutLogs } from "../storage/log.ts";
import { discardBody } from "./body.ts";
import { quotaProblem } from "./quota.ts";

/** What every door's Hono app is typed by. */
export interface Http {
  Bindings: Env;
  Variables: { requestId: string };
}

/** The prefix that every link's code, key and token has. */
const SECRET = /hp[a-z]_/;

/** Cloudflare may store the request's URL with each line logged, so a request with a code in its URL logs none. */
export const keepCodesOutOfLogs = defineMiddleware<Http>((c, next) =>
  !isSelfHosted(c.env) && SECRET.test(c.req.url) ? withoutLogs(next) : next(),
);

/** Gives each request an id, and logs changes and failures. The route is logged, never the URL or the body. */
export const traced = defineMiddleware<Http>(async (c, next) => {
  const began = Date.now();
  const requestId = newId("req");
  c.set("requestId", requestId);
  await next();
  const { status } = c.res;
  if (status === 101) return;
  if (status >= 400) await discardBody(c.req.raw);
  c.res.headers.set("X-Request-Id", requestId);
  c.res.headers.set("X-Content-Type-Options", "nosniff");
  if (c.req.method === "GET" && status < 400) return;
  log(status >= 500 ? "error" : "info", "request", {
    requestId,
    method: c.req.method,
    route: routePath(c, -1),
    status,
    ms: Date.now() - began,
  });
});

/** Refuses what one machine cannot hold. */
export const withinCapacity = defineMiddleware<Http>(async (c, next) => {
  requireRoom(c.env, "any");
  const release = requests.hold();
  await next();
  release();
});

/** Whatever was thrown, as a refusal. Anything unforeseen is logged, and is safe to retry with the same key. */
export async function problemOf(
  error: unknown,
  c: { env: Env; get(name: "requestId"): string },
): Promise<Problem> {
  const full = await fullProblem(c.env, error);
  if (error instanceof Problem) return full ?? error;
  const requestId = c.get("requestId");
  const cause = describeError(error);
  log("error", "request.failed", { requestId, error: cause });
  const detail = `The server could not finish this (${requestId}). Send it again, with the same Idempotency-Key if it had one.`;
  return full ?? quotaProblem(cause) ?? new Problem("unavailable", detail);
}

export function problemResponse(problem: Problem): Response {
  const headers = new Headers({ "Content-Type": "application/problem+json", "Cache-Control": "no-store" });
  if (problem.retryAfter) headers.set("Retry-After", String(problem.retryAfter));
  if (problem.code === "unauthenticated") headers.set("WWW-Authenticate", "Bearer");
  return new Response(JSON.stringify(problem.body), { status: problem.body.status, headers });
}
