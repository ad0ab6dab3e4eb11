import { invalid } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";

const NAME = /^[\w!#$%&'*+.^`|~-]{1,64}$/;

/** The signature, the framing of the request, and what proxies and the runtime act on. */
const RESERVED =
  /^(host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|expect|forwarded|(webhook|content|proxy|x-forwarded|mf)-.*|cf-(?!access-client-).*)$/;

const refusal = (message: string) => invalid("headers", message);

/** A webhook's own headers, by lower-case name. No refusal quotes a value, or a name that may be one. */
export function checkHeaders(given: Iterable<[name: string, value: string]>): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [written, spaced] of given) {
    const [name, value] = [written.trim().toLowerCase(), spaced.trim()];
    if (headers.size === limits.webhookHeaders)
      throw refusal(`A webhook takes at most ${limits.webhookHeaders} headers.`);
    if (!NAME.test(name))
      throw refusal(
        `Header ${headers.size + 1} needs a name, as in "Authorization: Bearer …". A name has no space or colon.`,
      );
    if (RESERVED.test(name)) throw refusal(`Holdpoint or the network sets ${name}. Remove it.`);
    if (headers.has(name)) throw refusal(`${name} is given twice. Keep one.`);
    if (!/^[ -~]+$/.test(value) || value.length > limits.webhookHeaderChars)
      throw refusal(
        `${name} needs a value of 1 to ${limits.webhookHeaderChars} ASCII characters, on one line.`,
      );
    headers.set(name, value);
  }
  return Object.fromEntries(headers);
}
