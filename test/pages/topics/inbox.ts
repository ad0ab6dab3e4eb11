import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { inboxSocket, ringInbox } from "../../../src/delivery/inbox.ts";
import { advanceClock } from "../../support/objects.ts";
import { visitorFor } from "../../support/visitor.ts";
import { ok, shipIt, unique, workspace } from "../../support/workspace.ts";

const call = (args, name = "Bash") => ({ kind: "approval", tool: { name, arguments: args } });
const short = call({ command: "npm test" });

/** Ben's inbox, which holds only what his agent asks. */
async function inbox({ undoSeconds = 0 } = {}) {
  const { ada } = await workspace();
  const ben = await ada.addMember("Ben");
  const [agent, page] = [await ada.addAgent({ responders: [ben.id] }), await visitorFor(ben)];
  ok(await ada.patch(`/v1/members/${ben.id}`, { undoSeconds }));
  const listed = (path = "/") =>
    expect.poll(async () =>
      [...(await page.get(path)).html.matchAll(/id="row-(\w+)" class/g)].map(([, id]) => id),
    );
  const raise = async (...bodies) => {
    const asks = [];
    for (const body of bodies) asks.push(await agent.ask(body));
    await listed().toEqual(expect.arrayContaining(asks.slice(0, 20).map(({ id }) => id)));
    return asks;
  };
  const press = (action, asks, query = "") =>
    page.post(`/inbox/decisions${query}`, [["action", action], ...asks.map(({ id }) => ["ask", id])]);
  const statuses = (asks) => Promise.all(asks.map(async (ask) => (await ada.read(ask)).status));
  return { ada, ben, agent, page, listed, raise, press, statuses };
}

const ids = (...asks) => asks.map(({ id }) => id);

describe("the triage inbox", () => {
  it("groups rows by run, each where its most urgent ask belongs, and folds them from the fourth on", async () => {
    const { page, listed, raise } = await inbox();
    const [note, later, urgent] = await raise(
      { kind: "note", text: "Halfway", session: "one" },
      { ...shipIt, session: "two" },
      { ...shipIt, session: "one", expiresIn: 600 },
    );
    await listed().toEqual(ids(urgent, note, later));
    const unfolded = async () => (await page.get("/")).html.match(/<details open=""><summary>/g)?.length ?? 0;
    expect(await unfolded()).toBe(3);
    await raise(shipIt);
    expect(await unfolded()).toBe(0);
  });

  it("filters by kind, agent and task, together, and says what is wrong with a filter", async () => {
    const { ada, ben, agent, page, listed, raise } = await inbox();
    const task = `org/repo#7 & ${unique()}`;
    const other = await ada.addAgent({ name: "deployer", responders: [ben.id] });
    const [onTask, question, approval] = await raise({ ...shipIt, task }, shipIt, short);
    const others = await other.ask(short);
    await listed("/?kind=approval").toEqual(ids(approval, others));
    await listed(`/?agentId=${other.id}`).toEqual(ids(others));
    await listed(`/?kind=question&agentId=${agent.id}`).toEqual(ids(onTask, question));
    const { html, text } = await page.get("/");
    expect(text).toMatch(/Kind .*Question 2.*Agent builder 3 deployer 1 Task org.* 1/);
    await listed(/href="(\/\?task=[^"]+)"/.exec(html)[1]).toEqual(ids(onTask));
    expect((await page.get("/?kind=secret")).text).toMatch(/Remove the filter Kind.*Nothing matches/);
    expect((await page.get("/?kind=nonsense")).status).toBe(422);
  });

  it("lists and counts what is the reader's to decide, with the rest one link away", async () => {
    const { ada, ben, agent, page, listed, raise, press } = await inbox();
    const cy = await ada.addMember("Cy");
    ok(await ada.patch(`/v1/agents/${agent.id}`, { responders: [ben.id, cy.id] }));
    const [own, shared] = await raise(shipIt, { ...short, route: { to: [ben.id, cy.id], quorum: 2 } });
    expect((await page.get("/")).text).not.toContain("Routed to others");
    const cys = await agent.ask({ ...short, route: { to: [cy.id] } });
    await press("approve", [shared]);
    await listed().toEqual(ids(own));
    await listed("/?whose=others").toEqual(ids(shared, cys));
    expect((await page.get("/")).text).toMatch(/\(1\) Inbox.*Needs attention 1.*Routed to others 2/);
    expect((await page.get("/?whose=others")).text).toContain("1 of 2 approved");
    expect((await page.get("/tasks")).text).toContain("(1) Tasks");
    expect((await page.get(`/sessions/${cys.session.id}`)).html).toContain(`<article id="${cys.id}"`);
  });

  it.each([
    ["a long command", call({ command: `${"echo ok; ".repeat(40)}rm -rf data` })],
    ["many lines", call({ command: `ls${"\n".repeat(9)}rm -rf data` })],
    ["an invisible character", call({ command: "ls \u202e" })],
    ["one in an argument's name", call({ "a\u200b": 1 })],
    ["a plan", call({ plan: "# Go" }, "ExitPlanMode")],
  ])("does not approve a call with %s from a row, alone or with others", async (_, body) => {
    const { page, raise, press, statuses } = await inbox();
    const [unread, read] = await raise(body, short);
    const rowOf = async ({ id }) =>
      (await page.get(`/inbox/rows/${id}`)).html.replace(/<article.*<\/article>/s, "");
    expect(await rowOf(read)).toMatch(/data-can="approve reject".*npm test.*value="approve"/);
    expect(await rowOf(unread)).not.toMatch(/approve\b/);
    expect((await press("approve", [read, unread])).status).toBe(422);
    expect(await statuses([read, unread])).toEqual(["pending", "pending"]);
    await press("reject", [read, unread]);
    expect(await statuses([read, unread])).toEqual(["rejected", "rejected"]);
  });

  it("decides each of a selection on its own, and says which came too late", async () => {
    const { ada, raise, press, statuses } = await inbox();
    const [first, taken, last] = await raise(short, short, short);
    expect((await press("approve", [first], "?kind=approval")).location).toBe("/?kind=approval");
    ok(await ada.decide(taken, { action: "reject" }));
    const { status, text } = await press("approve", [taken, last]);
    expect([status, text.match(/Ada got there first/g).length]).toEqual([409, 1]);
    expect(await statuses([first, taken, last])).toEqual(["approved", "rejected", "approved"]);
  });

  it("decides nothing of another's agent, or of no row at all", async () => {
    const { ada, raise, press, statuses } = await inbox();
    const [own] = await raise(short);
    const foreign = await (await ada.addAgent()).ask(short);
    expect([(await press("approve", [own, foreign])).status, (await press("approve", [])).status]).toEqual([
      404, 422,
    ]);
    expect(await statuses([own, foreign])).toEqual(["pending", "pending"]);
  });

  it("gives a selection the member's time to undo", async () => {
    const { ada, page, raise, press } = await inbox({ undoSeconds: 30 });
    const asks = await raise({ ...short, allowEdit: true }, short);
    const undoable = () => Promise.all(asks.map(async (ask) => (await ada.read(ask)).undoable?.status));
    await press("approve", asks);
    expect(await undoable()).toEqual(["approved", "approved"]);
    await expect.poll(async () => (await page.get("/")).html.match(/data-can="undo"/g)).toHaveLength(2);
    expect((await press("undo", asks)).status).toBe(303);
    expect(await undoable()).toEqual([undefined, undefined]);

    const [edited, other] = asks;
    const edit = { action: "approve", arguments: '{"command": "npm run lint"}' };
    const quick = async () => (await page.get(`/inbox/rows/${edited.id}`)).html.split('class="quick"')[1];
    const { text } = await page.post(`/asks/${edited.id}/answer`, edit, { "HX-Request": "true" });
    expect(text).toContain("Bash, as edited");
    await expect.poll(quick).not.toContain("npm test");
    await press("undo", [edited]);
    await press("approve", [other]);
    ok(await ada.post(`/v1/asks/${edited.id}/answer`, { ...edit, arguments: { command: "npm run lint" } }));
    await expect.poll(quick).toContain("npm run lint");

    const late = await page.post(`/asks/${edited.id}/undo`, { also: other.id });
    expect(late.status).toBe(409);
    expect(late.text).toMatch(/too late to undo.*: undone/s);
  });
});

describe("reading", () => {
  it("draws a plan as a document, with its other arguments, unless that would hide a character", async () => {
    const { page, raise } = await inbox();
    const plan = "# Tokens\n\n1. Add **the** table";
    const cards = await raise(
      call({ plan, planFilePath: "/plans/a.md" }, "ExitPlanMode"),
      call({ plan: `${plan}\u202e` }, "ExitPlanMode"),
      call({ plan }, "terraform"),
    );
    const [document, ...exact] = await Promise.all(
      cards.map(async ({ id }) => (await page.get(`/asks/${id}/card`)).html),
    );
    expect(document).toMatch(/class="heading"[^>]*>Tokens.*<li>Add <strong>the<.*\/plans\/a\.md.*Raw JSON/s);
    for (const html of exact) expect(html).not.toContain("<strong>");
    expect(exact[0]).toContain("U+202E");
  });

  it("gives a note as text in its row and in the recent outcomes", async () => {
    const { page, raise, press } = await inbox();
    const text = "## Done\n\n- All **312** [tests](https://example.com) pass\n- in `npm test`, 2 * 3 <b>";
    const notes = await raise({ kind: "note", text });
    const words = "Done All 312 tests pass in npm test , 2 \\* 3 &lt;b&gt;";
    expect((await page.get("/")).text).toMatch(new RegExp(`${words} Draft Note`));
    await press("acknowledge", notes);
    await expect.poll(async () => (await page.get("/")).text).toMatch(new RegExp(`Recent outcomes ${words}`));
  });

  it("shows the page before once the last is empty, and keeps the filter when paging", async () => {
    const { agent, page, listed, press } = await inbox();
    const asks = await Promise.all(Array.from({ length: 21 }, () => agent.ask({ ...short, session: "one" })));
    await expect
      .poll(async () => (await page.get("/?kind=approval")).html)
      .toContain("?kind=approval&amp;from=20");
    const { html } = await page.get("/?from=20");
    await press(
      "reject",
      asks.filter(({ id }) => html.includes(id)),
    );
    for (const path of ["/?from=20", "/?from=2000"]) await listed(path).toHaveLength(20);
    expect((await page.get(`/sessions/${asks[0].session.id}?from=20`)).html.match(/<article/g)).toHaveLength(
      20,
    );
  });
});

it("tells many open pages of a change in turn, and none twice before all have heard", async () => {
  const told = [];
  const sockets = [];
  for (let page = 0; page < 40; page++) {
    const { webSocket } = await inboxSocket(env);
    webSocket.addEventListener("message", () => void told.push(page));
    webSocket.accept();
    sockets.push(webSocket);
  }
  advanceClock(0);
  await ringInbox(env);
  // `expect.poll` would move the clock on.
  const toldReaches = async (count) => {
    while (told.length < count) await scheduler.wait(10);
    return [told.length, new Set(told).size];
  };
  expect(await toldReaches(30)).toEqual([30, 30]);
  await ringInbox(env);
  advanceClock(500);
  expect(await toldReaches(40)).toEqual([40, 40]);
  for (const socket of sockets) socket.close();
});

it("takes a few refreshes at a time, but always the stalest, and any page that a person opens", async () => {
  const { page } = await inbox();
  const many = (headers) => Array.from({ length: 12 }, async () => (await page.get("/", headers)).status);
  const [refreshing, opening] = [many({ "X-Refresh": "0" }), many()];
  const stalest = page.get("/", { "X-Refresh": "10" });
  expect(new Set(await Promise.all(refreshing))).toEqual(new Set([200, 429]));
  expect((await stalest).status).toBe(200);
  expect(new Set(await Promise.all(opening))).toEqual(new Set([200]));
  expect((await page.get("/", { "X-Refresh": "0" })).status).toBe(200);
});
