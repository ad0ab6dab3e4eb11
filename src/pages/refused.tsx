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

/** Sends what a person wrote. With script the page updates itself, and a refusal appears in the form. */
export async function sendText(
  c: WebContext,
  { text, path }: { text: string; path: string },
  send: () => Promise<unknown>,
  pageAgain: (refused: Refused) => Promise<Response>,
): Promise<Response> {
  try {
    await send();
    return isHtmx(c) ? c.body(null, 204) : c.redirect(path, 303);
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
