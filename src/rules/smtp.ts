import { invalid } from "../contract/errors.ts";
import { MailAddress } from "../contract/notifications.ts";
import { checkOutboundUrl, isPublicHost } from "./url-guard.ts";

export interface SmtpServer {
  host: string;
  port: number;
  /** `implicit` is TLS from the first byte. The others say what to do about STARTTLS. */
  tls: "implicit" | "required" | "offered" | "none";
  auth?: { user: string; pass: string };
}

const refusal = (message: string) => invalid("url", message);

const MALFORMED =
  "Must look like smtps://USER:PASSWORD@smtp.example.com, or smtp:// for STARTTLS. In the user and password, write / ? # % as %2F %3F %23 %25.";

function authOf({ username, password }: URL): SmtpServer["auth"] {
  try {
    return username ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : undefined;
  } catch {
    throw refusal(MALFORMED);
  }
}

function tlsOf({ protocol, search }: URL, host: string): SmtpServer["tls"] {
  if (!["", "?requireTLS=true", "?ignoreTLS=true"].includes(search))
    throw refusal(`The only options are ?requireTLS=true and ?ignoreTLS=true. ${MALFORMED}`);
  if (protocol === "smtps:") return "implicit";
  if (search === "?ignoreTLS=true") {
    if (isPublicHost(host)) throw refusal("Mail to a public host is always encrypted. Remove ignoreTLS.");
    return "none";
  }
  if (search || isPublicHost(host)) return "required";
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(host) ? "none" : "offered";
}

/** The server that a URL names, if mail may be sent through it. No refusal quotes the URL, which holds a password. */
export function smtpServerAt(given: string, may: { allowPrivate: boolean; selfHosted: boolean }): SmtpServer {
  const url = URL.canParse(given) ? new URL(given) : null;
  // Only under a web scheme does the parser undo the other spellings of an address.
  const asWeb = `https://${url?.hostname}`;
  if (!url || !/^smtps?:$/.test(url.protocol) || url.pathname.length > 1 || url.hash || !URL.canParse(asWeb))
    throw refusal(MALFORMED);
  const host = new URL(checkOutboundUrl(asWeb, may)).hostname;
  const port = Number(url.port || (url.protocol === "smtps:" ? 465 : 587));
  if (port === 25 && !may.selfHosted)
    throw refusal("Cloudflare Workers cannot connect to port 25. Use smtp:// on 587, or smtps:// on 465.");
  if (port === 465 && url.protocol === "smtp:") throw refusal("Port 465 starts with TLS, so write smtps://.");
  return { host: host.replace(/^\[|\]$/g, ""), port, tls: tlsOf(url, host), auth: authOf(url) };
}

/** Reads `ada@example.com` or `Ada <ada@example.com>`. */
export function senderOf(from: string): { name: string; address: string } {
  const [, name = "", written = from] = /^([^<>\p{Cc}]*)<([^<>]*)>$/u.exec(from) ?? [];
  const address = MailAddress.safeParse(written).data;
  if (!address) throw invalid("from", "Give one address, such as Holdpoint <holdpoint@example.com>.");
  return { name: name.trim().replace(/^"(.*)"$/, "$1") || "Holdpoint", address };
}
