import { beforeAll, describe, expect, it } from "vitest";
import { formOn } from "../../support/managing.ts";
import { advanceClock, drain, sessionObject, taskObject } from "../../support/objects.ts";
import { Visitor, visitorFor } from "../../support/visitor.ts";
import {
  deployCall,
  madeUpToken,
  ok,
  shipIt,
  taskPath,
  unique,
  withSettings,
  workspace,
} from "../../support/workspace.ts";

const MINUTE = 60_000;
const BY_SCRIPT = { "HX-Request": "true" };

let ada;
let adas;

beforeAll(async () => {
  ({ ada } = await workspace());
  adas = await visitorFor(ada);
});

/** Ben answers for one new agent, and so sees nothing of the other tests' runs. */
async function team(settings = {}) {
  const ben = await ada.addMember("Ben");
  const agent = await ada.addAgent({ responders: [ben.id], ...settings });
  const report = async (session, activity, more) =>
    ok(await agent.post("/v1/sessions/activity", { session, activity, ...more }));
  return { ben, agent, report, page: await visitorFor(ben) };
}

async function listed(...sessions) {
  for (const { id } of sessions) await drain(sessionObject(id));
}

const rowsOn = ({ html }) =>
  [...html.matchAll(/<li id="(ses_\w+)" class="run" data-activity="(\w+)"/g)].map(([, id, is]) => [id, is]);
const rowOf = ({ html }, { id }) => html.split(`<li id="${id}"`)[1].split("</li>")[0];
const noticeOf = ({ headers }) => decodeURIComponent(headers.get("X-Notice"));
const waitingTile = async (page) => Number(/Runs waiting (\d+)/.exec((await page.get("/")).text)[1]);

describe("guarantee 12: the page tells the truth", () => {
  it("shows a run as working only while it is heard from, on every page that lists it", async () => {
    const { agent, report, page } = await team();
    const task = unique();
    const run = await agent.start({ name: "quiet", task });
    const paths = ["/runs", `/sessions/${run.id}`, `/tasks/${task}`, `/agents/${agent.id}`];
    const states = async () => {
      await listed(run);
      const pages = await Promise.all(paths.map((path) => page.get(path)));
      return pages.map(({ text }) =>
        /(Working|Silent|Running).*?last heard (.*?(?:now|ago))/.exec(text).slice(1),
      );
    };
    expect(await states()).toEqual(paths.map(() => ["Working", "just now"]));
    advanceClock(16 * MINUTE);
    expect(await states()).toEqual(paths.map(() => ["Silent", "16 min ago"]));
    await report("quiet", "working");
    expect(await states()).toEqual(paths.map(() => ["Working", "just now"]));
  });

  it("leaves no card open for a run that was stopped, and says who stopped it", async () => {
    const { agent, page } = await team();
    const ask = await agent.ask({ ...deployCall, session: "release" });
    await listed(ask.session);
    const stop = `/runs/${ask.session.id}/stop`;
    for (const path of ["/runs", `/sessions/${ask.session.id}`])
      expect((await page.get(path)).html).toContain(`action="${stop}"`);
    expect((await page.post(stop)).location).toBe(`/sessions/${ask.session.id}`);
    await listed(ask.session);
    expect((await agent.read(ask)).status).toBe("cancelled");
    for (const path of ["/runs", `/sessions/${ask.session.id}`]) {
      const { text, html } = await page.get(path);
      expect(text).toContain("Stopped by Ben");
      expect(html).not.toMatch(/\/stop"|\/messages"|card stack open/);
    }
    expect((await page.get("/")).html).not.toContain("card stack open");
  });

  it('counts in "Runs waiting" exactly the runs that are waiting', async () => {
    const { ben, agent, report, page } = await team();
    const twice = [
      await agent.ask({ ...shipIt, session: "a" }),
      await agent.ask({ ...deployCall, session: "a" }),
    ];
    const over = await agent.ask({ ...shipIt, session: "over", task: unique() });
    ok(await agent.end(over.session, "inconclusive"));
    const single = await agent.ask(shipIt);
    const others = [await report("prompted", "needs_you"), await report("busy", "working")];
    await listed(twice[0].session, over.session, single.session, ...others);
    const waiting = async () => ok(await ben.get("/v1/sessions?activity=needs_you")).items.length;
    expect([await waitingTile(page), await waiting()]).toEqual([3, 3]);
    advanceClock(16 * MINUTE);
    expect([await waitingTile(page), await waiting()]).toEqual([2, 2]);
  });
});

describe("the runs board", () => {
  it("lists the reader's runs, those that need them first, with what each waits on", async () => {
    const { agent, report, page } = await team();
    const silent = await report("silent", "working");
    advanceClock(16 * MINUTE);
    const ask = await agent.ask({ ...deployCall, session: "asking" });
    advanceClock(1000);
    const prompted = await report("prompted", "needs_you", { detail: "A <b>prompt</b> in its terminal" });
    const over = await report("over", "turn_over");
    const working = await report("working", "working");
    const failed = await agent.start({ task: unique() });
    ok(await agent.post(`/v1/sessions/${failed.id}/end`, { reason: "failed", failure: "Out of memory" }));
    const strangers = await (await ada.addAgent()).start();
    await listed(silent, ask.session, prompted, over, working, failed, strangers);
    const board = await page.get("/runs");
    expect(rowsOn(board)).toEqual([
      [prompted.id, "needs_you"],
      [ask.session.id, "needs_you"],
      [over.id, "turn_over"],
      [silent.id, "silent"],
      [working.id, "working"],
      [failed.id, "ended"],
    ]);
    expect(rowOf(board, ask.session)).toMatch(new RegExp(`href="/asks/${ask.id}".*deploy`));
    expect(rowOf(board, prompted)).toContain("A &lt;b&gt;prompt&lt;/b&gt; in its terminal");
    expect(rowOf(board, failed)).toContain("Out of memory");
    expect((await page.get("/")).html).toMatch(/<nav aria-label="Main">.*href="\/runs".*<\/nav>/);
    expect((await new Visitor().get("/runs")).location).toBe("/sign-in");
  });

  it("tells apart two windows of one agent in one folder", async () => {
    const { report, page } = await team();
    const same = {
      title: "shop · main",
      workplace: { repository: "shop", branch: "main", machine: "laptop" },
    };
    const twins = [await report("one", "working", same), await report("two", "working", same)];
    await listed(...twins);
    const { text } = await page.get("/runs");
    for (const { id } of twins) {
      expect(text).toContain(`shop · main builder · laptop · #${id.slice(-6)}`);
      expect((await page.get(`/sessions/${id}`)).text).toContain(`#${id.slice(-6)}`);
    }
  });

  it("gives one line, and no rows, to the sessions that asks made for themselves", async () => {
    const { ben, agent, report, page } = await team();
    const singles = await Promise.all([1, 2, 3].map(() => agent.ask(shipIt)));
    ok(await ben.answer(singles[0], "Yes"));
    ok(await agent.end(singles[0].session));
    const named = await report("ask-the-database-team-23", "working");
    await listed(named, ...singles.map(({ session }) => session));
    const board = await page.get("/runs");
    expect(rowsOn(board)).toEqual([[named.id, "working"]]);
    expect(board.text).toContain("2 asks with no run of their own are waiting in the inbox");
  });

  it("offers only what the reader may do", async () => {
    const { agent, page } = await team({ review: "both" });
    const held = await agent.ask({ ...shipIt, session: "held" });
    await listed(held.session);
    const row = rowOf(await page.get("/runs"), held.session);
    expect(row).toContain("an admin must review");
    expect(row).not.toMatch(/<form|Ship it/);
    expect((await page.post(`/runs/${held.session.id}/stop`)).status).toBe(403);
    expect((await page.get("/runs")).html).not.toContain('name="text"');
    expect(rowOf(await adas.get("/runs"), held.session)).toMatch(/Ship it.*Send and steer.*Stop this run/s);

    await withSettings(ada, { doors: ["api"] });
    const closed = rowOf(await adas.get("/runs"), held.session);
    expect(closed).toContain("Send only");
    expect(closed).not.toMatch(/Send and steer|Stop this run/);
    const nobodys = await visitorFor(await ada.addMember("Cy"));
    expect((await nobodys.get("/runs")).text).not.toContain("Start a run");
  });

  it("starts a run once, with the member's words, and lists it until it starts", async () => {
    const { agent, page } = await team();
    const task = unique();
    const fields = formOn(await page.get("/runs"), "/runs").with({
      task: ` ${task} `,
      text: "Fix the importer",
    });
    for (const _ of [1, 2])
      expect(noticeOf(await page.post("/runs", fields, BY_SCRIPT))).toContain(
        "You asked for a run of builder.",
      );
    expect((await page.get("/runs")).text).toContain(
      `Due to start builder on ${task} No free worker and no webhook`,
    );
    const { brief } = await agent.start({ task });
    expect(brief.match(/Fix the importer/g)).toHaveLength(1);
    await drain(taskObject(task));
    expect((await page.get("/runs")).text).not.toContain("Due to start");
  });

  it("says why a run cannot start, and keeps what was typed unless it is a credential", async () => {
    const { agent, page } = await team();
    const task = unique();
    const start = (text) => page.post("/runs", { agentId: agent.id, task, text });
    const token = madeUpToken();
    const leaked = await start(`Use ${token}`);
    expect([leaked.status, leaked.html.includes(token)]).toEqual([422, false]);
    ok(await ada.put(taskPath(task), { status: "completed" }));
    const closed = await start("One more thing");
    expect([closed.status, closed.text]).toEqual([
      409,
      expect.stringMatching(/One more thing.*is completed/),
    ]);
    expect(closed.html).toContain(`value="${task}"`);
  });
});
