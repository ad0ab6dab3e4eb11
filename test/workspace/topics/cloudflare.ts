import { env } from "cloudflare:workers";
import { describe, expect, it, onTestFinished } from "vitest";
import { d1 } from "../../support/d1.ts";
import { failD1, interceptCalls } from "../../support/faults.ts";
import { captureLogs } from "../../support/objects.ts";
import { signInPath, visitorFor } from "../../support/visitor.ts";
import { shipIt, workspace } from "../../support/workspace.ts";

const linesOf = ({ text }) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("a request with a code in its URL", () => {
  it("logs nothing on Cloudflare, even when it fails, and logs as usual self-hosted", async () => {
    const { ada } = await workspace();
    const browser = await visitorFor(ada);
    const path = await signInPath(ada);
    const logs = captureLogs();
    const requestLogs = () => logs.filter((line) => line.includes("requestId"));
    const outage = failD1(/sign_in_links/);
    expect((await browser.get(path)).status).toBe(503);
    expect((await browser.post(path)).status).toBe(503);
    outage.mend();
    expect((await browser.get(path.replace("sign-in", "signin"))).status).toBe(404);
    expect((await browser.post(path)).status).toBe(303);
    expect(requestLogs()).toEqual([]);

    env.HOLDPOINT_STARTED_AT = "1";
    onTestFinished(() => delete env.HOLDPOINT_STARTED_AT);
    await browser.post(path);
    expect(requestLogs()).toHaveLength(1);
    expect(logs.join()).not.toContain("hpl_");
  });
});

describe("a spent cap of the free plan", () => {
  it.each([
    ["rows written", "rows written"],
    ["rows read", "rows read"],
    ["volume of requests", "requests"],
    ["duration", "duration"],
  ])("on Durable Objects' %s is named", async (wording, name) => {
    const { agent } = await workspace();
    const ask = await agent.ask(shipIt);
    interceptCalls(ask.session.id, "create", () => {
      throw new Error(`Exceeded allowed ${wording} in Durable Objects free tier.`);
    });
    const reply = await agent.post("/v1/asks", { ...shipIt, session: ask.session.name });
    expect([reply.status, reply.headers.get("Retry-After")]).toEqual([503, "300"]);
    expect(JSON.parse(reply.text)).toMatchObject({
      code: "quota_exceeded",
      detail: expect.stringContaining(`caps Durable Object ${name} each day`),
    });
  });

  it.each([
    ["read", "read"],
    ["write", "written"],
  ])("on D1's %ss is named, on a page too", async (wording, name) => {
    const { ada } = await workspace();
    const browser = await visitorFor(ada);
    d1.intercept = async () => {
      throw new Error(`D1_ERROR: Your account has exceeded D1's free tier daily row ${wording} limit.`);
    };
    onTestFinished(() => {
      d1.intercept = null;
    });
    for (const reply of [await ada.get("/v1/asks"), await browser.get("/")])
      expect([reply.status, reply.text]).toEqual([503, expect.stringContaining(`caps D1 rows ${name}`)]);
  });
});

it("says that storage is full when D1 has reached its size, on a page too", async () => {
  const { ada } = await workspace();
  const browser = await visitorFor(ada);
  d1.intercept = async () => {
    throw new Error("D1_ERROR: Exceeded maximum DB size.");
  };
  onTestFinished(() => {
    d1.intercept = null;
  });
  for (const reply of [await ada.post("/v1/members", { name: "Cy" }), await browser.get("/")])
    expect([reply.status, reply.text]).toEqual([503, expect.stringContaining("storage is full")]);
});

describe("an export in parts", () => {
  it("has the lines of the whole one, and is audited once", async () => {
    const { ada, agent } = await workspace();
    for (let count = 0; count < 5; count++) await agent.ask(shipIt);
    await expect.poll(() => ada.list(`agentId=${agent.id}`)).toHaveLength(5);
    const whole = linesOf(await ada.get("/v1/export"));

    const lines = linesOf(await ada.get("/v1/export?limit=4"));
    while (lines.at(-1).type === "next") {
      const limit = lines.at(-2).type === "event" ? 200 : 4;
      const part = linesOf(await ada.get(`/v1/export?limit=${limit}&cursor=${lines.pop().data.cursor}`));
      expect(part.length).toBeLessThanOrEqual(limit + 1);
      lines.push(...part);
    }

    const ids = (all) => all.map(({ type, data }) => `${type} ${data.id}`);
    const exports = (all) => all.filter(({ data }) => data.type === "workspace.exported").length;
    expect(ids(lines)).toEqual(expect.arrayContaining(ids(whole)));
    expect(new Set(ids(lines)).size).toBe(lines.length);
    expect(lines.at(-1)).toEqual({ type: "end", data: { lines: lines.length - 1 } });
    expect(exports(lines)).toBe(exports(whole) + 1);
  });

  it("refuses a cursor that it did not give", async () => {
    const { ada } = await workspace();
    const forged = [{ type: "constructor", count: 0 }, { type: "ask", cursor: "x", count: 0 }, null];
    for (const cursor of [
      "nonsense",
      ...forged.map((each) => Buffer.from(JSON.stringify(each)).toString("base64url")),
    ]) {
      const reply = await ada.get(`/v1/export?cursor=${cursor}`);
      expect([reply.status, reply.text]).toEqual([422, expect.stringContaining("Not a cursor")]);
    }
  });
});
