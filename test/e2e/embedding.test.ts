import { fileURLToPath } from "node:url";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { Holdpoint } from "../../src/client/index.ts";
import { audit } from "../support/audit.ts";
import { describeInBrowser, launchBrowser, PHONE, signedInPage } from "../support/browser.ts";
import { startCli, startProcess, startServer } from "../support/server.ts";

const EXAMPLE = fileURLToPath(new URL("../../examples/embedding/server.mjs", import.meta.url));

describeInBrowser("embedding, through the example", () => {
  let server;
  let browser;
  let ben;
  let agent;

  beforeAll(async () => {
    [server, browser] = await Promise.all([
      startServer(),
      launchBrowser({ whole: true, args: ["--test-third-party-cookie-phaseout"] }),
    ]);
    ben = await server.addMember("Ben");
    await ben.turnUndoOff();
    agent = await server.addAgent("builder", { responders: [ben.id] });
  });

  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));

  afterAll(() => browser?.close());

  const ask = async (session, question, more) =>
    (await agent.request("POST", "/v1/asks", { session, question, ...more })).body;
  const settled = async ({ id }) => (await agent.request("GET", `/v1/asks/${id}?wait=50`)).body;

  /** The example's site, on 127.0.0.1. Holdpoint is reached as localhost, which is another site. */
  async function hostSite({ session }, { allowed = true } = {}) {
    const env = {
      HOLDPOINT_URL: server.url.replace("127.0.0.1", "localhost"),
      HOLDPOINT_TOKEN: server.token,
      PORT: "0",
    };
    const [origin] = await startProcess(process.execPath, [EXAMPLE, session.id, ben.id], { env }).waitFor(
      /http:\S+/,
    );
    await server.request("PATCH", "/v1/settings", {
      embedOrigins: [allowed ? origin : "https://app.example.com"],
    });
    const page = await (await browser.newContext()).newPage();
    return { origin, page, frame: page.frameLocator("iframe") };
  }

  async function revokeLinks() {
    const { items } = (await ben.request("GET", "/v1/me/credentials")).body;
    for (const { id } of items.filter(({ kind }) => kind === "embed"))
      await ben.request("DELETE", `/v1/me/credentials/${id}`);
  }

  it("shows one session live in a frame, answers as its member, and lets its secret into no address", async () => {
    const first = await ask("run-1", "Ship it?", { options: ["Yes", "No"] });
    await ask("run-other", "Another session's question?");
    const { origin, page, frame } = await hostSite(first);
    const sent = [];
    page.on("request", (request) => sent.push(`${request.url().split("#")[0]} ${request.headers().referer}`));
    await page.goto(origin);
    await page.getByText("1 waiting for you").waitFor();

    await frame.getByRole("radio", { name: "Yes" }).check();
    await frame.getByRole("button", { name: "Submit answer" }).click();
    expect((await settled(first)).outcome).toMatchObject({ by: { name: "Ben" }, via: "web" });
    const second = await ask("run-1", "Which region?");
    await frame.locator(`#${second.id}`).waitFor();
    await agent.request("PUT", `/v1/sessions/${first.session.id}/output`, { text: "Uploading" });
    await frame.getByText("Uploading").waitFor();
    expect(await frame.locator("body").textContent()).not.toContain("Another session");

    await frame.getByRole("link", { name: "Ship it?" }).first().click();
    await frame.getByRole("heading", { name: "Question from builder" }).waitFor();
    await frame.getByRole("link", { name: "Session", exact: true }).click();
    await frame.getByLabel("Message to this run").fill("Use Frankfurt.");
    await frame.getByRole("button", { name: "Send and steer" }).click();
    expect((await settled(second)).outcome.message).toBe("Use Frankfurt.");

    expect(sent.join("\n")).toContain("/answer");
    expect(sent.join("\n") + server.logs()).not.toContain("hpe_");
    expect(await page.context().cookies()).toEqual([]);
    const inner = page.frames()[1];
    const framed = {
      evaluate: (...args) => inner.evaluate(...args),
      ...Object.fromEntries(
        ["viewportSize", "setViewportSize", "emulateMedia"].map((name) => [name, page[name].bind(page)]),
      ),
    };
    expect(await audit(framed)).toEqual([]);
  });

  it("takes a new link from its host when the old one stops, and sends the answer that was typed", async () => {
    const question = await ask("run-2", "Which region?");
    const { origin, page, frame } = await hostSite(question);
    await page.goto(origin);
    await frame.locator(`#${question.id} textarea`).first().fill("Frankfurt");
    await revokeLinks();
    await frame.getByRole("button", { name: "Submit answer" }).click();
    expect((await settled(question)).outcome.answers.q1.text).toBe("Frankfurt");
    expect(await frame.getByText("This link has expired").count()).toBe(0);
  });

  it("hands no draft to another member whose link takes the frame's place", async () => {
    const question = await ask("run-5", "Which region?");
    const { origin, page, frame } = await hostSite(question);
    await page.goto(origin);
    await frame.locator(`#${question.id} textarea`).first().fill("Ben's draft");
    const { url } = (await server.request("POST", `/v1/sessions/${question.session.id}/embed-links`)).body;
    await page
      .locator("iframe")
      .evaluate((iframe, src) => iframe.setAttribute("src", src), url.replace("127.0.0.1", "localhost"));
    await frame.locator(`body[data-member="${server.owner.id}"]`).waitFor();
    expect(await frame.locator(`#${question.id} textarea`).first().inputValue()).toBe("");
  });

  it("is refused by the browser on an origin that is not allowed, and shows nothing outside a frame", async () => {
    const { origin, page, frame } = await hostSite(await ask("run-3", "A private matter?"), {
      allowed: false,
    });
    const refused = page.waitForEvent("requestfailed", (request) => request.url().includes("/embed/"));
    await page.goto(origin);
    expect((await refused).failure().errorText).toBe("net::ERR_BLOCKED_BY_RESPONSE");
    expect(await frame.getByText("A private matter?").count()).toBe(0);

    await page.goto(await page.locator("iframe").getAttribute("src"));
    await page.getByText("This link works only inside the site").waitFor();
    await page.goto(`${origin}/custom`);
    await page.getByText("Failed to fetch").waitFor();
  });

  it("a guest's link opens a live page with their cards alone, until its key is revoked", async () => {
    const shop = await server.addAgent("Support", {
      toolPolicy: [{ tool: "cancel_order", verdict: "ask", route: { to: ["guest"] } }],
    });
    const admin = await signedInPage(browser, server.owner);
    await admin.goto(`${server.url}/agents/${shop.id}/connect`);
    await admin.locator("summary", { hasText: "Guest keys" }).click();
    await admin.getByRole("button", { name: "Make a guest key" }).click();
    const [key] = /hpg_[a-z2-7]{40}/.exec(await admin.locator(".made").textContent());
    expect(await admin.locator(".folds").first().textContent()).not.toContain(key);
    const link = await new Holdpoint({ url: server.url, key }).guests.link({
      guest: "cust_42",
      name: "Ana <b>",
    });

    const page = await (await browser.newContext(PHONE)).newPage();
    const sent = [];
    page.on("request", (request) => sent.push(`${request.url().split("#")[0]} ${request.headers().referer}`));
    await page.goto(link.url);
    await page.getByText("Nothing is waiting for you").waitFor();
    const raise = async (body) =>
      (await shop.request("POST", "/v1/asks", { session: "walrus", task: "walrus-1", ...body })).body;
    await raise({ question: "A walrus for someone else?", guest: "cust_43" });
    const flags = ["--guest", "cust_42", "--option", "Refund", "--option", "Replace", "--json"];
    const asking = startCli(["ask", "Refund or replace?", ...flags], { env: shop.env });
    await page.getByRole("radio", { name: "Replace" }).check();
    const tool = { name: "cancel_order", title: "Cancel your order", arguments: { order: 7 } };
    const call = await raise({ kind: "approval", tool, guest: "cust_42", metadata: { note: "walrus" } });
    await page.locator(`#${call.id}`).waitFor();
    expect(await audit(page)).toEqual([]);
    await page.getByRole("button", { name: "Submit answer" }).click();
    const { outcome } = JSON.parse((await asking.exited).stdout);
    expect(outcome).toMatchObject({ by: { type: "guest", id: "cust_42" }, via: "web" });
    await page.getByRole("main").getByText("Ana <b> answered").waitFor();

    await page.locator(`#${call.id} a.age`).click();
    await page.getByRole("link", { name: "All requests" }).waitFor();
    await page.getByRole("button", { name: "Approve", exact: true }).click();
    await page.getByRole("main").getByText("Ana <b> approved").waitFor();
    await page.getByRole("link", { name: "All requests" }).click();
    await page.getByRole("main").getByText("Ana <b> answered").waitFor();
    expect(await page.content()).not.toMatch(/walrus|Ada/);
    expect(sent.join() + server.logs()).not.toContain(link.token);

    await admin.goto(call.url);
    await admin.getByText("Ana <b> (a guest) approved").waitFor();
    const { guests } = new Holdpoint({ url: server.url, token: server.token });
    await guests.revokeKey(shop.id, (await guests.listKeys(shop.id)).items[0].id);
    await page.reload();
    await page.getByText("This link has expired. Ask for a new one.").waitFor();
  });

  it("restores pending asks in a front end of the site's own, and answers them", async () => {
    const done = await ask("run-4", "Settled before?");
    await agent.request("POST", `/v1/asks/${done.id}/cancel`);
    const question = await ask("run-4", "Which <b>database</b>?", { options: ["Postgres", "SQLite"] });
    const { origin, page } = await hostSite(question);
    await page.goto(`${origin}/custom`);
    await page.getByText("Which <b>database</b>?").waitFor();
    expect(await page.locator("form").count()).toBe(1);

    await page.getByRole("button", { name: "Send" }).click();
    await expect.poll(() => page.getByRole("status").textContent()).toContain("answers.q1");
    await revokeLinks();
    await page.getByLabel("SQLite").check();
    await page.getByRole("button", { name: "Send" }).click();
    await page.getByText("Answered by Ben.").waitFor();
    expect((await settled(question)).outcome.answers.q1.labels).toEqual(["SQLite"]);
    await ask("run-4", "And the cache?");
    await page.getByText("And the cache?").waitFor();
    expect(await page.locator("form").count()).toBe(1);
  });
});
