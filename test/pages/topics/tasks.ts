import { beforeAll, describe, expect, it } from "vitest";
import { webhookFor } from "../../support/couriers.ts";
import {
  advanceClock,
  drain,
  everythingStored,
  parked,
  sessionObject,
  taskObject,
} from "../../support/objects.ts";
import { receiver } from "../../support/receiver.ts";
import { Visitor, visitorFor } from "../../support/visitor.ts";
import {
  deployCall,
  ok,
  shipIt,
  taskPath,
  unique,
  withSettings,
  workspace,
} from "../../support/workspace.ts";

const BY_SCRIPT = { "HX-Request": "true" };

let ada;
let page;
/** Cy answers for no agent. */
let strangers;

beforeAll(async () => {
  ({ ada } = await workspace());
  page = await visitorFor(ada);
  strangers = await visitorFor(await ada.addMember("Cy"));
});

async function listed(task, ...sessions) {
  for (const { id } of sessions) await drain(sessionObject(id));
  await drain(taskObject(task));
}

/** A task whose run asked and ended, and whose answer waits for the next. */
async function answeredTask() {
  const [agent, task] = [await ada.addAgent(), unique()];
  const ask = await agent.ask({ question: "Which queue?", task, session: "first" });
  ok(await agent.end(ask.session, "inconclusive"));
  ok(await ada.answer(ask, "The slow one"));
  await listed(task, ask.session);
  return { agent, task, path: `/tasks/${task}` };
}

const bash = (command) => ({ kind: "approval", tool: { name: "Bash", arguments: { command } } });
const cardsOn = ({ html }) => [...html.matchAll(/<article id="(ask_\w+)"/g)].map(([, id]) => id);
const linkOn = ({ html }, label) =>
  new RegExp(`href="([^"]*)">${label}<`).exec(html)?.[1].replaceAll("&amp;", "&");
const noticeOf = ({ headers }) => decodeURIComponent(headers.get("X-Notice"));

describe("Run again", () => {
  it("says that the run is due, and whether a worker or a webhook is listening", async () => {
    const { agent, task, path } = await answeredTask();
    expect(noticeOf(await page.post(`${path}/run-again`, {}, BY_SCRIPT))).toBe("The run was offered again.");
    expect((await page.get(path)).text).toContain(
      "A run of builder is due. No free worker and no webhook is listening",
    );

    await agent.get("/v1/resumes?wait=1");
    expect((await page.get(path)).text).toContain("A run of builder is due. A worker is listening.");
    advanceClock(60_000);
    const { url } = receiver();
    await webhookFor(ada, { url, agentId: agent.id, events: ["ask.created"] });
    expect(ok(await ada.get(`/v1/agents/${agent.id}/listeners`))).toEqual({
      revoked: false,
      worker: false,
      webhook: false,
    });
    await webhookFor(ada, { url, agentId: agent.id, events: ["task.resume"] });
    expect((await page.get(path)).text).toContain("A run of builder is due. A webhook is listening.");
    await listed(task);
  });

  it("is offered neither for a revoked agent nor to someone who may not answer it", async () => {
    const { agent, path } = await answeredTask();
    const offered = async (visitor) => (await visitor.get(path)).html.includes("/run-again");
    expect([await offered(page), await offered(strangers)]).toEqual([true, false]);
    ok(await ada.delete(`/v1/agents/${agent.id}`));
    expect(await offered(page)).toBe(false);
    expect((await page.get(path)).text).toContain("builder has been revoked");
  });

  it("shows the answer on the page of the run that took it up", async () => {
    const { agent, task } = await answeredTask();
    const run = await agent.start({ task });
    expect((await page.get(`/sessions/${run.id}`)).text).toMatch(
      /Resumed with Which queue\? The slow one Ada answered/,
    );
  });
});

describe("a task's page", () => {
  it("says who a mention reached, at once and afterwards", async () => {
    const [agent, task] = [await ada.addAgent(), unique()];
    await agent.start({ task });
    const reply = await page.post(
      `/tasks/${task}/comments`,
      { text: "@builder and @bulder, go on" },
      BY_SCRIPT,
    );
    expect(noticeOf(reply)).toBe(
      "builder was told. bulder was not told: no agent of that name is running on this task.",
    );
    expect((await page.get(`/tasks/${task}`)).text).toContain("builder was told. Not told: bulder.");
  });

  it("shows each approval to those who may see it, and counts them for the rest", async () => {
    const [agent, task] = [await ada.addAgent(), unique()];
    const run = await agent.start({ task });
    const [used, refused] = [
      await agent.ask({ ...bash("npm publish"), session: run.name }),
      await agent.ask({ ...bash("rm -r dist"), session: run.name }),
    ];
    ok(await ada.decide(used, { action: "approve" }));
    ok(await ada.decide(refused, { action: "reject" }));
    await listed(task, run);
    const [own, other] = [await page.get(`/tasks/${task}`), await strangers.get(`/tasks/${task}`)];
    expect(cardsOn(own).sort()).toEqual([used.id, refused.id].sort());
    const activity = own.html.split('class="feed"')[1];
    for (const { id } of [used, refused]) expect(activity.split(`href="/asks/${id}"`)).toHaveLength(3);
    expect(other.text).toContain("2 approvals are not shown");
    expect(other.text).not.toMatch(/npm publish|rm -r|asked for approval/);
    expect(own.text + other.text).not.toContain("Nothing has been asked");
  });

  it("pages through over 20 asks with the open ones first, as a run's page does", async () => {
    const [agent, task] = [await ada.addAgent(), unique()];
    const run = await agent.start({ task });
    const asks = [];
    for (let count = 0; count < 24; count++)
      asks.push(await agent.ask({ question: `Q${count}?`, session: run.name }));
    const [open, settled] = [asks.slice(0, 22), asks.slice(22)];
    for (const ask of settled) ok(await ada.answer(ask, "Yes"));
    await listed(task, run);
    const allCards = async (path) => {
      const first = await page.get(path);
      const second = await page.get(path + linkOn(first, "Next page"));
      expect([cardsOn(first).length, linkOn(second, "Previous page"), linkOn(second, "Next page")]).toEqual([
        20,
        "?from=0",
        undefined,
      ]);
      return [...cardsOn(first), ...cardsOn(second)];
    };
    const idsOf = (list) => new Set(list.map(({ id }) => id));
    const onTask = await allCards(`/tasks/${task}`);
    expect([new Set(onTask.slice(0, 22)), new Set(onTask.slice(22))]).toEqual([idsOf(open), idsOf(settled)]);
    expect(new Set(await allCards(`/sessions/${run.id}`))).toEqual(idsOf(open));
    ok(await ada.put(taskPath(task), { status: "cancelled" }));
    await listed(task, run);
  });

  it("offers only the ways of closing it that the reader has", async () => {
    const [agent, task] = [await ada.addAgent(), unique()];
    const run = await agent.start({ task });
    const moves = async (visitor) =>
      [...(await visitor.get(`/tasks/${task}`)).html.matchAll(/name="status" value="(\w+)"/g)].map(
        ([, to]) => to,
      );
    expect([await moves(page), await moves(strangers)]).toEqual([["completed", "cancelled"], ["completed"]]);
    await agent.ask({ ...shipIt, session: run.name });
    expect(await moves(strangers)).toEqual([]);
    ok(await ada.put(taskPath(task), { status: "cancelled" }));
    expect(await moves(page)).toEqual(["open"]);
  });

  it("lets only an admin redact a comment, which erases it everywhere", async () => {
    const task = unique();
    const { id } = ok(await ada.post(`${taskPath(task)}/comments`, { text: "Ring @Mallory-home" }));
    await listed(task);
    const action = `/tasks/${task}/comments/${id}/redact`;
    const offered = async (visitor) => (await visitor.get(`/tasks/${task}`)).html.includes(action);
    expect([await offered(page), await offered(strangers)]).toEqual([true, false]);
    expect((await strangers.post(action)).status).toBe(403);
    expect((await page.post(action)).location).toBe(`/tasks/${task}`);
    expect((await page.get(`/tasks/${task}`)).text).toMatch(/Ada redacted a comment.*\[redacted\]/);
    expect(await offered(page)).toBe(false);
    expect(await everythingStored(taskObject(task))).not.toContain("Mallory");
    expect((await page.get("/settings/audit?type=task.comment_redacted")).html).toMatch(/>Comment redacted</);
  });

  it("puts a requested run, a stop and a revoked approval in words, as the audit log does", async () => {
    const [agent, task] = [await ada.addAgent(), unique()];
    ok(await ada.post(`${taskPath(task)}/runs`, { agentId: agent.id }));
    const run = await agent.start({ task });
    ok(await ada.decide(await agent.ask({ ...deployCall, session: run.name }), { action: "approve" }));
    await page.post(`/runs/${run.id}/stop`);
    await listed(task, run);
    const { text } = await page.get(`/tasks/${task}`);
    for (const line of [
      "asked for a run of builder",
      "stopped a run",
      "revoked an approval before it was used",
    ])
      expect(text).toContain(`Ada ${line}`);
    const log = (await page.get(`/settings/audit?agentId=${agent.id}`)).html.replace(
      /<select.*?<\/select>/gs,
      "",
    );
    for (const words of ["Run requested", "Approval revoked"]) expect(log).toContain(words);
  });
});

describe("the task list", () => {
  it("has the blocked first and then the latest activity, across its pages", async () => {
    const agent = await ada.addAgent();
    const prefix = unique("order");
    const [blocked, ...others] = Array.from({ length: 54 }, (_, index) => `${prefix}-${index}`);
    await listed(blocked, (await agent.ask({ ...shipIt, task: blocked })).session);
    for (const [index, task] of others.entries()) {
      advanceClock(1000);
      ok(await ada.put(taskPath(task), { title: "A task", status: index % 2 ? "completed" : "open" }));
    }
    advanceClock(1000);
    ok(await ada.post(`${taskPath(others[0])}/comments`, { text: "Still here" }));
    for (const task of others) await listed(task);
    const ids = [];
    let pages = 0;
    for (let path = "/tasks"; path; pages++) {
      const shown = await page.get(path);
      ids.push(...[...shown.html.matchAll(/class="row-main" href="\/tasks\/([^"]+)"/g)].map(([, id]) => id));
      path = linkOn(shown, "More tasks");
    }
    expect(pages).toBeGreaterThan(1);
    expect(ids.filter((id) => id.startsWith(prefix))).toEqual([
      blocked,
      others[0],
      ...others.slice(1).reverse(),
    ]);
  });
});

describe("an embedded session", () => {
  async function embedded(session, scope) {
    const { token } = ok(await ada.post(`/v1/sessions/${session.id}/embed-links`, { scope }));
    return (path = "") =>
      new Visitor().get(`/embed/${session.id}${path}`, { Authorization: `Bearer ${token}` });
  }

  it("is woken by output and activity, which are no events, as it is by an ending", async () => {
    await withSettings(ada, { embedOrigins: ["https://app.example.com"] });
    const agent = await ada.addAgent();
    const report = (activity) => agent.post("/v1/sessions/activity", { session: "watched", activity });
    const run = ok(await report("working"));
    const frame = await embedded(run, "read");
    let { revision } = JSON.parse((await frame("/changes?seen=")).html);
    const changes = [
      [() => agent.put(`/v1/sessions/${run.id}/output`, { text: "Compiling" }), "Compiling"],
      [() => report("turn_over"), "Turn over"],
      [() => agent.end(run), "Completed"],
    ];
    for (const [change, shown] of changes) {
      const waiting = frame(`/changes?seen=${revision}&wait=50`);
      await parked(run.id);
      ok(await change());
      const woken = JSON.parse((await waiting).html);
      expect(woken.revision).not.toBe(revision);
      expect((await frame()).text).toContain(shown);
      revision = woken.revision;
      await parked(run.id, 0);
    }
  });

  it("offers only what its link's scope allows, and never Stop", async () => {
    await withSettings(ada, { embedOrigins: ["https://app.example.com"] });
    const agent = await ada.addAgent();
    const { session } = await agent.ask({ ...shipIt, session: "framed" });
    await agent.ask({ ...deployCall, session: "framed" });
    const htmlFor = async (scope) => (await (await embedded(session, scope))()).html;
    const [read, answer, approve] = [
      await htmlFor("read"),
      await htmlFor("answer"),
      await htmlFor("approve"),
    ];
    expect(read).toContain("Ship it?");
    expect(read).not.toMatch(/<form|type="submit"|<textarea/);
    expect(
      [answer, approve].map((html) => [html.includes("Submit answer"), html.includes('value="approve"')]),
    ).toEqual([
      [true, false],
      [true, true],
    ]);
    expect(approve).not.toContain("/stop");
  });
});
