import { env } from "cloudflare:workers";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { signInPath, Visitor, visitorFor } from "../support/visitor.ts";
import { ORIGIN, ok, request, shipIt, workspace } from "../support/workspace.ts";

let ada;
let agent;

beforeAll(async () => {
  ({ ada, agent } = await workspace());
});

describe("signing in", () => {
  it("spends a link by POST alone, and only once", async () => {
    const link = await signInPath(ada);
    const scanner = new Visitor();
    expect((await scanner.get(link)).text).toContain("Welcome, Ada");
    await scanner.send("HEAD", link);
    expect(scanner.cookies.size).toBe(0);

    const phone = new Visitor();
    expect((await phone.post(link, {}, { "User-Agent": "(iPhone) Version/18 Safari/605" })).location).toBe(
      "/",
    );
    expect((await phone.get("/")).status).toBe(200);
    expect((await scanner.post(link)).text).toContain("has been used");
    const [device] = ok(await ada.get("/v1/me/credentials")).items;
    expect(device).toMatchObject({ kind: "browser", scope: "admin", label: "Safari on iPhone" });
  });

  it("takes a pasted link", async () => {
    const visitor = new Visitor();
    await visitor.post("/sign-in", { link: ` ${ORIGIN}${await signInPath(ada)} ` });
    expect((await visitor.get("/")).status).toBe(200);
  });

  it("sets an HttpOnly cookie that is Secure exactly when the browser is on HTTPS", async () => {
    const cookieAt = async (origin, headers) =>
      (await new Visitor(origin).post(await signInPath(ada), {}, headers)).headers.get("Set-Cookie");
    expect(await cookieAt(ORIGIN)).toMatch(/^__Host-.*; HttpOnly; Secure; SameSite=Lax/);
    expect(await cookieAt("http://192.168.1.20:8787")).toMatch(
      /^holdpoint_session_8787=.*; HttpOnly; SameSite=Lax/,
    );

    env.HOLDPOINT_PUBLIC_URL = "https://tunnel.example.com";
    onTestFinished(() => delete env.HOLDPOINT_PUBLIC_URL);
    expect(await cookieAt("http://localhost:8787", { Origin: "https://tunnel.example.com" })).toContain(
      "Secure",
    );
    expect(await cookieAt("http://localhost:8787")).not.toContain("Secure");
  });

  it("returns to the card that was wanted, whichever tab opens the link", async () => {
    const ask = await agent.ask(shipIt);
    const visitor = new Visitor();
    expect((await visitor.get(`/asks/${ask.id}`)).location).toBe("/sign-in");
    expect((await visitor.post(await signInPath(ada))).location).toBe(`/asks/${ask.id}`);
    expect((await visitor.post(await signInPath(ada))).location).toBe("/");
  });

  it.each(["//example.org", "/\\example.org", "https://example.org", "/\t/example.org"])(
    "never returns to %j",
    async (target) => {
      const visitor = new Visitor();
      visitor.cookies.set("__Host-holdpoint_return", encodeURIComponent(target));
      expect((await visitor.post(await signInPath(ada))).location).toBe("/");
    },
  );

  it("lets the owner in with the setup token, and never shows a wrong one back", async () => {
    const visitor = new Visitor();
    const refused = await visitor.post("/setup", { name: "Ada", token: "a-wrong-guess" });
    expect([refused.status, refused.html.includes("a-wrong-guess")]).toEqual([401, false]);
    expect((await visitor.post("/setup", { name: "Ada", token: "test-setup-token" })).location).toBe("/");
    expect((await visitor.get("/")).status).toBe(200);
  });

  it("revokes the cookie on signing out", async () => {
    const visitor = await visitorFor(ada);
    const copy = new Visitor();
    copy.cookies = new Map(visitor.cookies);
    await visitor.post("/sign-out");
    expect(visitor.cookies.size).toBe(0);
    expect((await copy.get("/")).location).toBe("/sign-in");
  });

  it("takes no API token as a cookie, and no cookie at the API", async () => {
    const visitor = await visitorFor(ada);
    expect((await visitor.get("/v1/me")).status).toBe(401);
    visitor.cookies.set("__Host-holdpoint_session", ada.token);
    expect((await visitor.get("/")).location).toBe("/sign-in");
  });
});

describe("every page", () => {
  it.each([
    { Origin: "https://example.org" },
    { Origin: "null" },
    { Origin: undefined },
    { Origin: `${ORIGIN}:8443` },
    { "Sec-Fetch-Site": "same-site" },
  ])("refuses a form sent with %j", async (headers) => {
    const ask = await agent.ask(shipIt);
    const visitor = await visitorFor(ada);
    const reply = await visitor.post(`/asks/${ask.id}/answer`, { action: "answer", "pick-0": "0" }, headers);
    expect([reply.status, (await agent.read(ask)).status]).toEqual([403, "pending"]);
  });

  it("gives the socket only to a signed-in page of its own", async () => {
    const visitor = await visitorFor(ada);
    const open = async (who, Origin) => (await who.get("/live", { Upgrade: "websocket", Origin })).status;
    expect(await open(visitor, "https://example.org")).toBe(403);
    expect(await open(new Visitor(), ORIGIN)).toBe(401);
    expect(await open(visitor, ORIGIN)).toBe(101);
  });

  it("refuses framing, caching, and any inline script or style", async () => {
    const visitor = await visitorFor(ada);
    for (const path of ["/", "/tasks", "/setup", "/nowhere"]) {
      const { headers, html } = await visitor.get(path);
      expect(headers.get("Content-Security-Policy")).toMatch(
        /^default-src 'none'; script-src 'self'; style-src 'self';.*frame-ancestors 'none'$/,
      );
      expect(headers.get("Cache-Control")).toBe("no-store");
      expect(html).not.toMatch(/<script(?![^>]* src=)|<style| style=| on\w+=/);
    }
  });

  it("refuses a body that is too large", async () => {
    const reply = await new Visitor().post("/setup", { name: "x".repeat(1_100_000) });
    expect([reply.status, reply.text]).toEqual([413, expect.stringContaining("over the limit")]);
  });

  it("reports errors in HTML, while the API keeps to JSON", async () => {
    const visitor = await visitorFor(ada);
    for (const path of [
      "/nowhere",
      "/asks/ask_none",
      "/sessions/ses_none",
      "/tasks/none",
      "/tasks/%E0%A4%A",
    ]) {
      const { status, headers } = await visitor.get(path);
      expect([path, status, headers.get("Content-Type")]).toEqual([path, 404, "text/html; charset=utf-8"]);
    }
    expect((await visitor.get("/v1/nowhere")).headers.get("Content-Type")).toBe("application/problem+json");
  });

  it("names assets that may be kept for good, and a manifest whose icons exist", async () => {
    const { html } = await new Visitor().get("/sign-in");
    const manifest = ok(await request("GET", "/manifest.webmanifest"));
    expect(manifest.icons.map(({ sizes }) => sizes)).toEqual(["192x192", "512x512", "512x512"]);
    for (const path of [...html.match(/\/assets\/[^"]+/g), ...manifest.icons.map(({ src }) => src)]) {
      const { status, headers } = await request("HEAD", path);
      expect([status, headers.get("Cache-Control")]).toEqual([200, "public, max-age=31536000, immutable"]);
    }
  });
});
