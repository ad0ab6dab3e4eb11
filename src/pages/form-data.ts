import { parse } from "../contract/errors.ts";
import { Name } from "../contract/values.ts";
import { readBody } from "../http/body.ts";
import type { WebContext } from "./web.ts";

/** A posted form. Browsers send each line break as CRLF, which is not what the person typed. */
export async function readForm(c: WebContext, limit?: number): Promise<URLSearchParams> {
  const body = new TextDecoder().decode(await readBody(c, limit));
  return new URLSearchParams(body.replace(/%0D%0A/gi, "%0A"));
}

/** The idempotency key of a form that `retries`. */
export function keyOf(form: URLSearchParams): string | undefined {
  return parse(Name.optional(), form.get("key") || undefined);
}
