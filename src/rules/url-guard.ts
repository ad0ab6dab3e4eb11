import ipaddr from "ipaddr.js";
import { invalid } from "../contract/errors.ts";

const URL_CHARS = 2048;

/** Names that only a private network resolves, and public ones that exist to point into one. */
const PRIVATE_DOMAINS = [
  ...["localhost", "localdomain", "localdomain4", "localdomain6", "local", "internal", "intranet", "private"],
  ...["corp", "home", "lan", "arpa", "test", "onion", "svc", "consul", "metadata.goog"],
  ...["metadata.tencentyun.com", "nip.io", "sslip.io", "xip.io", "traefik.me", "localtest.me", "lvh.me"],
  ...["vcap.me", "localhost.direct", "localho.st", "local.gd"],
];

/** Azure serves its platform endpoint from an address that looks public. */
const AZURE_PLATFORM_ADDRESS = "168.63.129.16";
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");

export interface OutboundUrlOptions {
  allowPrivate: boolean;
  /** The field that a refusal names. */
  path?: string;
}

/**
 * A URL that the server may call, normalised. Store and call what this returns, never what was given.
 * It judges the spelling alone: a public name that resolves to a private address passes.
 */
export function checkOutboundUrl(given: string, { allowPrivate, path = "url" }: OutboundUrlOptions): string {
  const refusal = (message: string) => invalid(path, message);
  const tooLong = `Too long: the limit is ${URL_CHARS} characters. Use a shorter URL.`;
  if (given.length > URL_CHARS) throw refusal(tooLong);
  const url = URL.canParse(given) ? new URL(given) : null;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw refusal("Must be a full URL that starts with https://, such as https://example.com/hook.");
  }
  if (url.username || url.password) throw refusal("Must not hold a user name or password. Remove them.");
  if (!allowPrivate) {
    const unless = "A self-hosted server allows others when started with --allow-private-webhooks.";
    if (!isPublicHost(url.hostname)) throw refusal(`Must be a public address, not a private one. ${unless}`);
    if (url.protocol !== "https:") throw refusal(`Must use https://. ${unless}`);
  }
  url.hash = "";
  if (url.href.length > URL_CHARS) throw refusal(tooLong);
  return url.href;
}

/** The URL parser has already undone octal, hex, short, percent-encoded and full-width spellings. */
export function isPublicHost(hostname: string): boolean {
  if (hostname.startsWith("[")) {
    const address = ipaddr.IPv6.parse(hostname.slice(1, -1));
    return address.range() === "unicast" && address.match(GLOBAL_IPV6);
  }
  const name = hostname.endsWith(".") ? hostname.slice(0, -1) : hostname;
  if (ipaddr.IPv4.isValidFourPartDecimal(name)) {
    return ipaddr.IPv4.parse(name).range() === "unicast" && name !== AZURE_PLATFORM_ADDRESS;
  }
  // A name of one label is looked up in the machine's own search domains.
  const labels = name.split(".");
  if (labels.length < 2 || !labels.every((label) => /^[a-z0-9_-]+$/.test(label))) return false;
  return !PRIVATE_DOMAINS.some((domain) => name === domain || name.endsWith(`.${domain}`));
}
