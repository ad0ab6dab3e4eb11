import { expect, it } from "vitest";
import { describeInBrowser, PHONE } from "../support/browser.ts";
import { decide, firstOption, must, progress, raise, shellCall, storage } from "../support/scene.ts";
import { button, cardOf, sharedWeb, textOf } from "../support/web.ts";
import { inboxTests } from "./web-inbox.ts";
import { routingTests } from "./web-routing.ts";
import { runTests } from "./web-runs.ts";

const why = { question: "Why?" };
const because = { action: "answer", answers: { q1: { text: "Because" } } };

describeInBrowser("live pages", () => {
  const web = sharedWeb();
  const order = (page) =>
    expect.poll(() => page.locator(".card.open").evaluateAll((cards) => cards.map(({ id }) => id)));

  it("shows asks as they come and go, and counts them in the navigation, the title and the app's icon", async () => {
    const { agent, page } = await web.freshInbox();
    await page.evaluate(() => {
      navigator.setAppBadge = async (count) => document.body.setAttribute("data-badge", count);
    });
    const counts = async () => [
      await page.title(),
      await page.locator("#count").textContent(),
      await page.locator("body").getAttribute("data-badge"),
      await page.locator(".tile.danger").count(),
    ];
    const note = await raise(agent, progress);
    const blocker = await raise(agent, { ...why, task: "LIVE-1" });
    await order(page).toEqual([blocker.id, note.id]);
    await expect.poll(counts).toEqual(["(2) Inbox · Holdpoint", "2 open", "2", 1]);
    await decide(web.server.owner, blocker, because);
    await button(page, "Acknowledge").tap();
    await expect.poll(counts).toEqual(["Inbox · Holdpoint", "", "0", 0]);
    await textOf(page.locator("#outcomes")).toContain("Ada answered: Because");
  });

  it("leaves text, selection, focus, scroll and buttons alone while other asks come and go", async () => {
    const { agent, page } = await web.freshInbox();
    const above = await raise(agent, storage);
    const card = cardOf(page, await raise(agent, why));
    const box = card.getByLabel("Your answer");
    await box.fill("Half a thought");
    await box.evaluate((element) => element.setSelectionRange(2, 6));
    const state = async () => [
      await box.evaluate((it) => [
        it.value,
        it.selectionStart,
        it.selectionEnd,
        it === document.activeElement,
      ]),
      await button(card, "Submit answer").boundingBox(),
    ];
    const [before, scrolled] = [await state(), await page.evaluate(() => scrollY)];

    await cardOf(page, await raise(agent, { ...storage, task: "LIVE-2" })).waitFor();
    expect([await state(), await page.evaluate(() => scrollY)]).toEqual([before, scrolled]);
    await decide(web.server.owner, above, firstOption);
    await page.locator(`#${above.id}.open`).waitFor({ state: "detached" });
    expect(await state()).toEqual(before);
  });

  it("holds an update back while a finger is down, so the tap lands on the call that was read", async () => {
    const { agent, page } = await web.freshInbox({ viewport: { width: 1280, height: 900 } });
    const read = await raise(agent, shellCall);
    await button(cardOf(page, read), "Approve").hover();
    await page.mouse.down();
    const fetched = page.waitForResponse(async (response) => (await response.text()).includes("(2) Inbox"));
    const sooner = await raise(agent, { ...shellCall, expiresIn: 600 });
    await fetched;
    expect(await cardOf(page, sooner).count()).toBe(0);
    await page.mouse.up();
    await web.outcomeOf(read);
    await cardOf(page, sooner).waitFor();
    expect([(await web.read(read)).status, (await web.read(sooner)).status]).toEqual(["approved", "pending"]);
  });

  it("says who settled the card being typed in, and keeps the draft to copy", async () => {
    const { agent, page } = await web.freshInbox({
      ...PHONE,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const ask = await raise(agent, why);
    const card = cardOf(page, ask);
    await card.getByLabel("Your answer").fill("A long thought");
    await decide(web.server.owner, ask, because);
    await textOf(card).toMatch(/Because.*Ada answered.*Your draft.*A long thought/s);
    await button(card, "Copy your draft").tap();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("A long thought");
  });

  it("tells the loser of a race who won, and with what", async () => {
    const { agent, page } = await web.freshInbox();
    const ask = await raise(agent, storage);
    const [adas, bens] = [await web.open(ask), cardOf(page, ask)];
    const sent = Promise.withResolvers();
    const released = Promise.withResolvers();
    await page.route("**/answer", async (route) => {
      sent.resolve();
      await released.promise;
      await route.continue();
    });
    await adas.getByLabel("SQLite").tap();
    await bens.getByLabel("Postgres").tap();
    await button(bens, "Submit answer").tap();
    await sent.promise;
    await button(adas, "Submit answer").tap();
    await textOf(adas).toContain("Ada answered");
    released.resolve();
    await textOf(bens).toMatch(/Ada got there first.*SQLite/s);
  });

  it("retries a lost reply as the same request, and shows one result", async () => {
    const { agent, page } = await web.freshInbox();
    const card = cardOf(page, await raise(agent, storage));
    const bodies = [];
    await page.route("**/answer", async (route) => {
      if (bodies.push(route.request().postData()) > 2) return route.continue();
      await route.fetch({ headers: { ...(await route.request().allHeaders()), origin: web.server.url } });
      return bodies.length === 1 ? route.abort() : route.fulfill({ status: 502 });
    });
    await card.getByLabel("SQLite").tap();
    await button(card, "Submit answer").tap();
    await textOf(card).toContain("Still trying");
    await textOf(page.locator("#outcomes")).toContain("Ben answered");
    await textOf(card).toContain("Ben answered");
    expect([bodies.length, new Set(bodies).size, await card.getByRole("alert").count()]).toEqual([3, 1, 0]);
  });

  it("steers from a session's page, whose timeline follows", async () => {
    const { page, agent } = web;
    const session = await must(agent, "POST", "/v1/sessions", { title: "Importer" });
    await page.goto(session.url);
    const box = page.getByLabel("Message to this run");
    await box.fill("Use Postgres");
    const ask = await raise(agent, { ...storage, session: session.name });
    await cardOf(page, ask).waitFor();
    await button(page, "Send and steer").tap();
    expect(await web.outcomeOf(ask)).toMatchObject({ reason: "steered", message: "Use Postgres" });
    await textOf(page.locator(".feed")).toMatch(
      /Ada steered the run.*Use Postgres.*builder asked a question/s,
    );
    expect(await box.inputValue()).toBe("");
  });

  it("follows a task from its blocked row to Run again, and takes a comment", async () => {
    const { page, agent } = web;
    await page.goto(`${web.server.url}/tasks?status=blocked`);
    const ask = await raise(agent, { ...storage, task: "org/repo#7" });
    await must(agent, "POST", `/v1/sessions/${ask.session.id}/end`, { reason: "inconclusive" });
    const row = page.getByRole("listitem").filter({ hasText: "org/repo#7" });
    expect(await row.getByRole("link", { name: "1 blocker" }).getAttribute("href")).toBe(`/asks/${ask.id}`);
    await row.getByRole("link", { name: "org/repo#7" }).tap();
    await page.getByLabel("SQLite").tap();
    await button(page, "Submit answer").tap();
    await button(page, "Run again").tap();
    await textOf(page.locator(".feed")).toContain("Ada asked for another run");
    await page.getByLabel("Comment", { exact: true }).fill("@builder go on");
    await button(page, "Add comment").tap();
    await textOf(page.locator(".feed")).toMatch(/Ada commented.*@builder go on.*Ada answered: SQLite/s);
  });

  runTests(web);
  inboxTests(web);
  routingTests(web);

  it("sends a removed member to sign in", async () => {
    const { member, page } = await web.freshInbox();
    await must(web.server, "DELETE", `/v1/members/${member.id}`);
    await raise(web.agent, why);
    await page.waitForURL("**/sign-in");
    expect(await page.title()).toBe("Sign in · Holdpoint");
  });

  it("says when the server is away, and catches up when it is back", async () => {
    const { agent, page } = await web.freshInbox();
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => null));
    await web.server.kill9();
    await page.getByText("Reconnecting").waitFor();
    const opened = await page.context().newPage();
    await opened.goto(web.server.url);
    expect(await opened.title()).toBe("Offline · Holdpoint");
    await web.server.restart();
    await cardOf(page, await raise(agent, why)).waitFor();
    await page.getByText("Reconnecting").waitFor({ state: "hidden" });
  });
});
