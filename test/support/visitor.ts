import { exports } from "cloudflare:workers";
import { ORIGIN, ok } from "./workspace.ts";

/** A browser without script, for tests of the pages in workerd. It keeps cookies and follows no redirect. */
export class Visitor {
  cookies = new Map();

  constructor(origin = ORIGIN) {
    this.origin = origin;
  }

  async send(method, path, body, headers) {
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const all = { Accept: "text/html", ...(cookie && { Cookie: cookie }), ...headers };
    const response = await exports.default.fetch(this.origin + path, {
      method,
      body,
      headers: Object.entries(all).filter(([, value]) => value !== undefined),
      redirect: "manual",
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    const html = await response.text();
    const text = html
      .replace(/<\/?bdi[^>]*>/g, "")
      .replace(/<[^>]*>/g, " ")
      .replace(/\s+/g, " ");
    const { status } = response;
    return { status, headers: response.headers, location: response.headers.get("Location"), html, text };
  }

  get = (path, headers) => this.send("GET", path, undefined, headers);

  post = (path, fields = {}, headers = {}) =>
    this.send("POST", path, new URLSearchParams(fields), { Origin: this.origin, ...headers });
}

/** The path of a fresh sign-in link. The member's token must have the admin scope. */
export async function signInPath(member) {
  return new URL(ok(await member.post(`/v1/members/${member.id}/sign-in-links`)).signInUrl).pathname;
}

/** Signed in, with no time to undo: their decisions take effect at once. */
export async function visitorFor(member) {
  ok(await member.patch(`/v1/members/${member.id}`, { undoSeconds: 0 }));
  const visitor = new Visitor();
  await visitor.post(await signInPath(member));
  return visitor;
}
