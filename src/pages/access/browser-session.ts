import { defineMiddleware } from "hono/handler";
import type { MemberGrant } from "../../actions/sign-in.ts";
import { type Identity, identify } from "../../auth/identity.ts";
import { Problem } from "../../contract/errors.ts";
import { DAY, SECOND } from "../../rules/time.ts";
import { isHtmx, visitFrom, type Web, type WebContext } from "../web.ts";
import { readCookie, writeCookie } from "./cookies.ts";
import { deviceName } from "./device.ts";

const SIGNED_IN_FOR = 180 * DAY;
const RETURN_KEPT_FOR = DAY;

/** The path, if it can only lead to a page of this site. */
function localPath(path: string | null | undefined): string | undefined {
  return path && /^\/(?![/\\])[\x21-\x7e]*$/.test(path) ? path : undefined;
}

export function browserGrant(c: WebContext): MemberGrant {
  const label = deviceName(c.req.header("User-Agent"));
  return { kind: "browser", scope: "admin", label, expiresAt: Date.now() + SIGNED_IN_FOR };
}

/** Gives the browser its cookie, and returns the page that it was on its way to. */
export function welcome(c: WebContext, token: string): string {
  writeCookie(c, "session", token, SIGNED_IN_FOR / SECOND);
  const wanted = readCookie(c, "return");
  if (wanted) writeCookie(c, "return", "", 0);
  return localPath(wanted) ?? "/";
}

export async function recognise(c: WebContext): Promise<Identity | null> {
  const secret = readCookie(c, "session");
  return secret ? identify(c.env, secret, ["browser"]) : null;
}

export const signedIn = defineMiddleware<Web>(async (c, next) => {
  const identity = await recognise(c);
  if (identity) {
    c.set("context", { ...visitFrom(c), ...identity });
    return next();
  }
  if (isHtmx(c) || c.req.header("Upgrade") || !["GET", "HEAD"].includes(c.req.method)) {
    throw new Problem("unauthenticated", "You are signed out, so nothing was sent. Sign in, then try again.");
  }
  // In a cookie, not in the address: the sign-in link is usually opened later, in another tab.
  const { pathname, search } = new URL(c.req.url);
  const wanted = pathname + search;
  if (wanted !== "/" && wanted.length < 1024) writeCookie(c, "return", wanted, RETURN_KEPT_FOR / SECOND);
  return c.redirect("/sign-in", 303);
});
