import { parse } from "../contract/errors.ts";
import { Name } from "../contract/values.ts";
import { readBody } from "../http/body.ts";
import { ValueBudget } from "../rules/many-values.ts";
import type { WebContext } from "./web.ts";

/** A body can be read only once, and middleware may look at a form before its route does. */
const bodies = new WeakMap<WebContext, string>();

/** A posted form. Browsers send each line break as CRLF, which is not what the person typed. */
export async function readForm(c: WebContext, limit?: number): Promise<URLSearchParams> {
  const body = bodies.get(c) ?? new TextDecoder().decode(await readBody(c, limit));
  bodies.set(c, body);
  const form = new URLSearchParams(body.replace(/%0D%0A/gi, "%0A"));
  new ValueBudget().take(form.size, "");
  return form;
}

/** The idempotency key of a form that `retries`. */
export function keyOf(form: URLSearchParams): string | undefined {
  return parse(Name.optional(), form.get("key") || undefined);
}
