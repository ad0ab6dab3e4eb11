import type { Child } from "hono/jsx";
import { Problem } from "../contract/errors.ts";
import { explain } from "./errors.tsx";
import { Notice } from "./ui/notice.tsx";
import { isHtmx, type WebContext } from "./web.ts";

/** A text box whose form was refused, for a browser without script, which gets the whole page again. */
export interface Refused {
  status?: number;
  notice?: Child;
  text?: string;
}

/** Ends a form that has acted. With script it is emptied, and shows the `notice`. */
export function accepted(c: WebContext, path: string, notice?: string): Response {
  if (!isHtmx(c)) return c.redirect(path, 303);
  return c.body(null, 204, notice ? { "X-Notice": encodeURIComponent(notice.toWellFormed()) } : {});
}

/** Sends what a person wrote. With script the page updates itself, and a refusal appears in the form. */
export async function sendText(
  c: WebContext,
  { text, path }: { text: string; path: string },
  send: () => Promise<string | undefined>,
  pageAgain: (refused: Refused) => Promise<Response>,
): Promise<Response> {
  try {
    return accepted(c, path, await send());
  } catch (error) {
    if (!(error instanceof Problem) || isHtmx(c)) throw error;
    const notice = <Notice tone="danger">{explain(error)}</Notice>;
    return pageAgain({
      status: error.body.status,
      notice,
      text: error.code === "credential_in_text" ? "" : text,
    });
  }
}
