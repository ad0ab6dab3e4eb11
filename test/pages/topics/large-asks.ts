import { describe, expect, it } from "vitest";
import { LARGE_ASKS, manyKeys } from "../../support/large-asks.ts";
import { visitorFor } from "../../support/visitor.ts";
import { ok, taskPath, unique, workspace } from "../../support/workspace.ts";

const MEGABYTE = 1_000_000;
const CUT = "This is too long to show whole here. Read all of it";

/** Ben's browser, whose inbox holds only what his agent asks. No page that it gets may be over 1 MB. */
async function reader() {
  const { ada } = await workspace();
  const ben = await ada.addMember("Ben");
  const [agent, visitor] = [await ada.addAgent({ responders: [ben.id] }), await visitorFor(ben)];
  const get = async (path) => {
    const page = await visitor.get(path);
    expect([path, page.status, new Blob([page.html]).size < MEGABYTE]).toEqual([path, 200, true]);
    return page;
  };
  const listed = (asks) => expect.poll(async () => (await get("/")).html).toContain(asks[0].id);
  return { ada, ben, agent, visitor, get, listed };
}

const unescaped = (html) => html.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
const linkIn = ({ html }, label) => new RegExp(`href="([^"]*)"[^>]*>${label}`).exec(html)?.[1];

describe("the budget of a page", () => {
  it.each(Object.keys(LARGE_ASKS))("holds %s, and says so if it cuts anything", async (name) => {
    const { agent, get } = await reader();
    const ask = await agent.ask(LARGE_ASKS[name]());
    const { text } = await get(`/asks/${ask.id}`);
    const wasCut = / more characters/.test(text);
    expect(text.includes(CUT)).toBe(wasCut);
    const inList = await get(`/asks/${ask.id}/card`);
    expect(inList.text).not.toMatch(/ more characters/);
    if (wasCut) expect(inList.html).not.toContain("<form");
  });

  it("shows every character of the largest call that hides nothing, and edits it on a page of its own", async () => {
    const { ben, agent, visitor, get } = await reader();
    const ask = await agent.ask(LARGE_ASKS["a call of 45,000 keys"]());
    const card = await get(`/asks/${ask.id}`);
    expect([card.html.includes(JSON.stringify(manyKeys())), card.text.includes(CUT)]).toEqual([true, false]);
    const { html } = await get(linkIn(card, "edited on a page of its own"));
    const edited = /name="arguments"[^>]*>\n([^<]*)/.exec(html)[1].replace('"k7":1', '"k7":2');
    await visitor.post(`/asks/${ask.id}/answer`, { action: "approve", arguments: edited });
    expect(JSON.stringify((await ben.read(ask)).outcome.arguments) === edited).toBe(true);
    await get(`/asks/${ask.id}`);
  });

  it("gives all that it cut, a part at a time", async () => {
    const { agent, get } = await reader();
    const request = LARGE_ASKS["520 KB of zero-width characters"]();
    const ask = await agent.ask(request);
    const card = await get(`/asks/${ask.id}`);
    expect(card.html).not.toContain('name="remember"');
    const path = linkIn(card, "Read all of it");
    let json = "";
    for (let query = ""; query !== undefined; ) {
      const part = await get(path + query);
      json += unescaped(/<pre class="code "><span>([^<]*)<\/span>/.exec(part.html)[1]);
      query = linkIn(part, "Next page");
    }
    expect(JSON.parse(json).tool.arguments.text === request.tool.arguments.text).toBe(true);
  });

  it("holds an inbox, a session and a task full of them, where a row approves only a call that it shows", async () => {
    const { agent, get, listed } = await reader();
    const place = { session: "full", task: unique() };
    const names = ["a small call of zero-width characters", "a small table of 20,000 cells"];
    const asks = [];
    for (let count = 0; count < 12; count++)
      asks.push(await agent.ask({ ...LARGE_ASKS[names[count % 2]](), ...place }));
    const command = `echo ${"and so on ".repeat(20)}`;
    asks.unshift(
      await agent.ask({ kind: "approval", tool: { name: "Bash", arguments: { command } }, ...place }),
    );
    await listed(asks);
    const quick = [
      ...(await get("/")).html.matchAll(/-quick" class="quick".*?(?=id="row-|id="kept-draft")/gs),
    ];
    const approving = quick.map(([html]) => html).filter((html) => html.includes('value="approve"'));
    expect([quick.length, approving.map((html) => html.includes(command))]).toEqual([13, [true]]);
    for (const path of [`/sessions/${asks[0].session.id}`, `/tasks/${place.task}`])
      expect((await get(path)).html).toContain(asks[0].id);
  });

  it.each([
    ["a short question", () => ({ question: "Ship it?" }), true],
    ["1,000 long options", LARGE_ASKS["1,000 long options"], false],
    ["a file of 500 KB", LARGE_ASKS["a file of 500 KB"], false],
  ])("offers one reply for two runs only if their ask is small: %s", async (_name, make, offered) => {
    const { ben, agent, get } = await reader();
    const first = await agent.ask({ ...make(), session: "one" });
    const second = await agent.ask({ ...make(), session: "two" });
    await expect.poll(async () => ok(await ben.get(`/v1/asks/${first.id}/alike`)).items.length).toBe(1);
    expect((await get(`/asks/${first.id}`)).html.includes(second.id)).toBe(offered);
  });

  it("names every waiting call on the runs board and the task's page, and the first one's file", async () => {
    const { agent, get } = await reader();
    const task = unique();
    const asks = [];
    for (const session of ["one", "two", "three"]) {
      const request = { ...LARGE_ASKS["a file of 500 KB"](), session, task };
      asks.push(await agent.ask({ ...request, tool: { ...request.tool, name: `Write_${session}` } }));
    }
    for (const path of ["/runs", `/tasks/${task}`]) {
      const named = async () => new Set((await get(path)).text.match(/Write_[a-z]+/g)).size;
      await expect.poll(named).toBe(asks.length);
      expect((await get(path)).text).toMatch(/Write_[a-z]+: .repo.a\.txt/);
    }
  });

  it("keeps a session's newest events in sight, however large the asks before them", async () => {
    const { ben, agent, get } = await reader();
    const asks = [];
    for (let count = 0; count < 9; count++)
      asks.push(await agent.ask({ ...LARGE_ASKS["a file of 500 KB"](), session: "files" }));
    ok(await ben.post(`/v1/sessions/${asks[0].session.id}/messages`, { text: "The last word" }));
    const page = await get(`/sessions/${asks[0].session.id}`);
    expect(page.text).toMatch(/The last word.*Earlier events/);
  });

  it("leads to the whole of a message or a comment that it cut", async () => {
    const { ben, agent, get } = await reader();
    const task = unique();
    const session = await agent.start({ task });
    for (let count = 0; count < 10; count++) {
      const text = `${"&".repeat(16_000)} the end of ${count}`;
      ok(await ben.post(`/v1/sessions/${session.id}/messages`, { text }));
      ok(await ben.post(`${taskPath(task)}/comments`, { text }));
    }
    await expect.poll(async () => (await get(`/tasks/${task}`)).text).toContain("the end of 9");
    for (const path of [`/sessions/${session.id}`, `/tasks/${task}`]) {
      const { html, text } = await get(path);
      expect(text).not.toContain("the end of 0");
      const [, oldest] = [...html.matchAll(/href="([^"]*)">Read all of it/g)].at(-1);
      expect((await get(oldest)).text).toContain("the end of 0");
    }
  });
});
