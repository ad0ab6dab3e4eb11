import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { countOpenAsks } from "../actions/inbox.ts";
import { compressionFor } from "./compress.ts";
import { AppLayout, FramedLayout, GateLayout, type PageOptions } from "./layout.tsx";
import { Budget } from "./text/budget.ts";
import { isHtmx, ViewerContext, type WebContext } from "./web.ts";

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
  "manifest-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'";

function pathOf(c: WebContext): string {
  const { pathname, search } = new URL(c.req.url);
  return pathname + search;
}

function send(c: WebContext, opening: string, content: Child, status: number): Response {
  const { context, frame } = c.var;
  const shown = c.req.header("X-Cards")?.split(" ") ?? [];
  const viewer = { context, base: frame?.base ?? "", here: pathOf(c), shown, budget: new Budget() };
  const html = (<ViewerContext.Provider value={viewer}>{content}</ViewerContext.Provider>).toString();
  const ancestors = frame?.ancestors.join(" ");
  return c.body(opening + html, status as ContentfulStatusCode, {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Content-Security-Policy": `${POLICY}; frame-ancestors ${ancestors || "'none'"}`,
    ...(!ancestors && { "X-Frame-Options": "DENY" }),
    // Not "no-referrer", under which a browser sends `Origin: null` with the page's own forms.
    "Referrer-Policy": "same-origin",
    ...compressionFor(c.req.raw),
  });
}

/** A piece of a page, for htmx to put in place. */
export function fragment(c: WebContext, content: Child, status = 200): Response {
  return send(c, "", content, status);
}

/** A page with no navigation, for someone who may not be signed in. */
export function gatePage(c: WebContext, options: PageOptions, content: Child): Response {
  return send(c, "<!doctype html>", <GateLayout {...options}>{content}</GateLayout>, options.status ?? 200);
}

/** A page of the app: with its navigation, or bare inside a frame. */
export async function page(c: WebContext, given: PageOptions, content: Child): Promise<Response> {
  const options = {
    ...given,
    source: given.source ?? (c.req.method === "GET" ? pathOf(c) : undefined),
  };
  const document = c.var.frame ? (
    <FramedLayout {...options}>{content}</FramedLayout>
  ) : (
    <AppLayout {...options} count={options.count ?? (await countOpenAsks(c.var.context))}>
      {content}
    </AppLayout>
  );
  return send(c, "<!doctype html>", document, options.status ?? 200);
}

/** Sends the browser on after a form, whether or not htmx posted it. */
export function seeOther(c: WebContext, path: string): Response {
  return isHtmx(c) ? c.body(null, 204, { "HX-Redirect": path }) : c.redirect(path, 303);
}
