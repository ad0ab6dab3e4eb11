import { getCookie, setCookie } from "hono/cookie";
import { visitFrom, type WebContext } from "../web.ts";

type Purpose = "session" | "return" | "flash";

/** A tunnel may end TLS without saying so. Then the public address, or the browser's Origin, does. */
function isSecure(c: WebContext): boolean {
  const { protocol, host } = new URL(c.req.url);
  const viaHttps = visitFrom(c).origin === `https://${host}` || c.req.header("Origin")?.startsWith("https:");
  return protocol === "https:" || viaHttps === true;
}

const secureName = (purpose: Purpose) => `__Host-holdpoint_${purpose}`;

/** Ports share cookies, and two servers on one laptop must not sign each other out. */
const plainName = (c: WebContext, purpose: Purpose) =>
  `holdpoint_${purpose}_${new URL(c.req.url).port || 80}`;

export function readCookie(c: WebContext, purpose: Purpose): string | undefined {
  // On HTTPS a neighbouring subdomain could have planted a plain cookie, so none of those signs anyone in.
  const plainWillDo = purpose === "return" || !isSecure(c);
  return getCookie(c, secureName(purpose)) ?? (plainWillDo ? getCookie(c, plainName(c, purpose)) : undefined);
}

/** Lax, so that a link to a card from a chat or a notification arrives signed in. Zero seconds removes it. */
export function writeCookie(c: WebContext, purpose: Purpose, value: string, maxAge: number): void {
  const secure = isSecure(c);
  const name = secure ? secureName(purpose) : plainName(c, purpose);
  setCookie(c, name, value, { path: "/", httpOnly: true, sameSite: "Lax", secure, maxAge });
}
