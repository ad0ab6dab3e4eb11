import { z } from "zod";
import { readCookie, writeCookie } from "../access/cookies.ts";
import { seeOther } from "../respond.tsx";
import type { WebContext } from "../web.ts";

const KEPT_SECONDS = 60;

const Flash = z.object({
  path: z.string(),
  text: z.string(),
  failed: z.boolean().optional(),
  /** A key, token or link that has just been made. */
  secret: z.string().optional(),
  /** The same secret, as a command to send. */
  command: z.string().optional(),
  /** Which of the page's forms made it. */
  from: z.string().optional(),
});
export type Flash = z.infer<typeof Flash>;

/** By a cookie, so that a new secret is shown once without being in any address or stored on the server. */
export function leaveFlash(c: WebContext, flash: Flash): void {
  writeCookie(c, "flash", JSON.stringify(flash), KEPT_SECONDS);
}

/** Ends a form by sending the browser to a page that says what was done, so that a reload repeats nothing. */
export function done(
  c: WebContext,
  path: string,
  text: string,
  made: Pick<Flash, "secret" | "command" | "from"> = {},
): Response {
  leaveFlash(c, { path, text, ...made });
  return seeOther(c, path);
}

function decode(cookie: string): Flash | undefined {
  try {
    return Flash.parse(JSON.parse(cookie));
  } catch {
    return undefined;
  }
}

export function takeFlash(c: WebContext): Flash | undefined {
  const cookie = readCookie(c, "flash");
  // A live update in another tab must not use it up.
  const opened = c.req.method === "GET" && c.req.header("Accept")?.includes("text/html");
  const flash = cookie && opened ? decode(cookie) : undefined;
  if (flash?.path !== c.req.path) return undefined;
  writeCookie(c, "flash", "", 0);
  return flash;
}
