import { defineMiddleware } from "hono/handler";
import { Problem } from "../../contract/errors.ts";
import { visitFrom, type Web, type WebContext } from "../web.ts";

function isOwnRequest(c: WebContext): boolean {
  const site = c.req.header("Sec-Fetch-Site");
  if (site && !c.req.header("Upgrade")) return site === "same-origin";
  // Over plain HTTP, and for sockets, browsers say only where the request came from.
  const origin = c.req.header("Origin");
  if (origin === undefined) return c.req.header("Cookie") === undefined;
  return origin === visitFrom(c).origin || URL.parse(origin)?.host === new URL(c.req.url).host;
}

/** Stops another site, or another port of this one, from using a person's cookie. It needs no script or token. */
export const sameOrigin = defineMiddleware<Web>((c, next) => {
  const onlyReads = ["GET", "HEAD"].includes(c.req.method) && !c.req.header("Upgrade");
  if (onlyReads || isOwnRequest(c)) return next();
  throw new Problem("forbidden", "This request came from another site. Open Holdpoint and try again there.");
});
