import type { Context } from "hono";
import type { Child } from "hono/jsx";
import { Problem } from "../contract/errors.ts";
import { type Http, problemOf } from "../http/app.ts";
import { WORDS } from "../rules/card/words.ts";
import { fragment, gatePage } from "./respond.tsx";
import { LinkButton } from "./ui/button.tsx";
import { Notice } from "./ui/notice.tsx";
import { isHtmx, type WebContext } from "./web.ts";

/** A refusal in words for a person: a field's path and a retry's header mean nothing on a page. */
export function explain({ body }: Problem): string {
  if (body.reason === "storage_full")
    return "The server's storage is full, so it could not finish this. Ask whoever runs it to make room, then try again.";
  if (body.code === "unavailable") return WORDS["error.unavailable"];
  if (body.code === "key_reused")
    return "You already sent this, perhaps from another tab, so it was not sent again.";
  if (body.code === "credential_in_text") return WORDS["error.credential"];
  return body.errors ? [...new Set(body.errors.map(({ message }) => message))].join(" ") : body.detail;
}

/** Puts the reason in the form that htmx posted, and leaves what was typed as it is. */
export function refuseForm(c: WebContext, problem: Problem, reason = explain(problem)): Response {
  return refuseFormWith(c, problem, <Notice tone="danger">{reason}</Notice>);
}

export function refuseFormWith(c: WebContext, problem: Problem, notice: Child): Response {
  c.header("HX-Retarget", "find .form-notice");
  c.header("HX-Reswap", "innerHTML");
  c.header("X-Problem", problem.code);
  return fragment(c, notice, problem.body.status);
}

export async function errorPage(error: unknown, c: WebContext): Promise<Response> {
  return problemPage(await problemOf(error, c as unknown as Context<Http>), c);
}

function problemPage(problem: Problem, c: WebContext): Response {
  if (problem.retryAfter) c.header("Retry-After", String(problem.retryAfter));
  if (problem.body.reason) c.header("X-Reason", problem.body.reason);
  if (isHtmx(c)) return refuseForm(c, problem);
  const { title, status } = problem.body;
  return gatePage(
    c,
    { title, status },
    <>
      <h1>{title}</h1>
      <p class="muted">{explain(problem)}</p>
      {!c.var.frame && (
        <LinkButton href="/" tone="primary">
          Go to the inbox
        </LinkButton>
      )}
    </>,
  );
}

/** For a browser that opened an address that nothing serves. Programs get the API's reply instead. */
export function missingPage(c: Context<Http>): Response | undefined {
  if (c.req.path.startsWith("/v1/") || !c.req.header("Accept")?.includes("text/html")) return undefined;
  const problem = new Problem("not_found", "There is no page at this address.");
  return problemPage(problem, c as unknown as WebContext);
}
