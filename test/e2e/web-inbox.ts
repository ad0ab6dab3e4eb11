import { describe, expect, it } from "vitest";
import { audit } from "../support/audit.ts";
import { PHONE } from "../support/browser.ts";
import {
  decide,
  fileEdit,
  launchPlan,
  must,
  progress,
  raise,
  shellCall,
  storage,
  stripeKey,
  stuck,
} from "../support/scene.ts";
import { button, cardOf, openCard, rowOf, textOf, unfold } from "../support/web.ts";

const DESKTOP = { viewport: { width: 1280, height: 900 } };
const bash = (command) => ({
  kind: "approval",
  allowEdit: true,
  tool: { name: "Bash", arguments: { command } },
});
const three = ["npm test", "git status", "ls"].map(bash);
const tick = (page, ask) => rowOf(page, ask).getByRole("checkbox", { name: /^Select/ });
const summaryOf = (page, ask) => rowOf(page, ask).locator("> details > summary");
const hasFocus = (locator) => expect.poll(() => locator.evaluate((it) => it === document.activeElement));

export function inboxTests(web) {
  /** A fresh inbox, loaded with these asks in it. */
  async function inboxOf(bodies, options) {
    const { member, agent, page } = await web.freshInbox(options);
    const asks = [];
    for (const body of bodies) asks.push(await raise(agent, body));
    await expect.poll(() => page.reload().then(() => page.title())).toContain(`(${bodies.length})`);
    return { member, agent, page, asks, bar: page.locator("#selection") };
  }
  const statuses = (asks) =>
    expect.poll(() => Promise.all(asks.map(async (ask) => (await web.read(ask)).status)));
  const undoTime = (member, undoSeconds) =>
    must(web.server, "PATCH", `/v1/members/${member.id}`, { undoSeconds });

  describe("the triage inbox", () => {
    it.each([
      [
        "of every kind",
        [
          storage,
          launchPlan,
          shellCall,
          fileEdit,
          { ...stuck, task: "INV-8" },
          stripeKey,
          progress,
          bash("npm test"),
        ],
      ],
      [
        "that are all commands",
        Array(8)
          .fill(shellCall)
          .map((ask, index) => ({ ...ask, session: `run-${index % 2}` })),
      ],
    ])("shows eight asks %s within two screens of a phone", async (_, bodies) => {
      const { page } = await inboxOf(bodies, { ...PHONE, viewport: { width: 390, height: 844 } });
      const [last, navigation] = [
        await page.locator(".ask-row").nth(7).boundingBox(),
        await page.locator(".rail").boundingBox(),
      ];
      expect(await page.locator("#shortcuts").isVisible()).toBe(false);
      expect(last.y + last.height).toBeLessThanOrEqual(2 * navigation.y);
    });

    it("approves from a row only what it shows whole, and not past an edit", async () => {
      const wide = bash(`echo ${"W".repeat(200)} end`);
      const { page, asks } = await inboxOf([wide, fileEdit, ...three], {
        ...PHONE,
        viewport: { width: 320, height: 740 },
      });
      const [whole, long, edited] = asks;
      const cut = await rowOf(page, whole).evaluate((row) => {
        const box = row.getBoundingClientRect();
        return [...row.querySelectorAll(".quick dd, .quick dd *, .gist code")].filter((part) => {
          const { right, bottom } = part.getBoundingClientRect();
          return (
            right > box.right ||
            bottom > box.bottom ||
            part.scrollHeight > part.clientHeight + 1 ||
            part.scrollWidth > part.clientWidth + 1
          );
        }).length;
      });
      expect([cut, await rowOf(page, whole).innerText()]).toEqual([
        0,
        expect.stringContaining(wide.tool.arguments.command),
      ]);
      expect(await button(rowOf(page, long), "Approve").count()).toBe(0);
      await button(rowOf(page, whole), "Approve").tap();
      await textOf(rowOf(page, whole)).toContain("Ben approved");

      await tick(page, edited).tap();
      const card = await openCard(page, edited);
      await unfold(card, "Edit");
      await card.getByLabel("Arguments, as JSON").fill('{"command": "true"}');
      await card.locator(".editor summary").tap();
      await summaryOf(page, edited).tap();
      await textOf(rowOf(page, edited)).toContain("Draft");
      expect([
        await page.getByRole("checkbox", { checked: true }).count(),
        await rowOf(page, edited).getByRole("button").count(),
      ]).toEqual([0, 0]);
    });

    it("decides a selection with the buttons that all its rows offer, and undoes it", async () => {
      const { member, page, asks, bar } = await inboxOf([...three, fileEdit]);
      const [calls, long] = [asks.slice(0, 3), asks[3]];
      const buttons = () => expect.poll(() => bar.locator(".actions").getByRole("button").allTextContents());
      await tick(page, calls[0]).tap();
      await button(bar, "Select all with these buttons").tap();
      await textOf(bar).toContain("3 selected");
      await tick(page, long).tap();
      await buttons().toEqual(["Reject"]);
      expect(await audit(page)).toEqual([]);
      await tick(page, long).tap();
      await undoTime(member, 30);
      await button(bar, "Approve").tap();
      await buttons().toEqual(["Undo"]);
      await button(bar, "Undo").tap();
      await buttons().toEqual(["Approve", "Reject"]);
      await undoTime(member, 0);
      await button(bar, "Reject").tap();
      await statuses(asks).toEqual(["rejected", "rejected", "rejected", "pending"]);
      await bar.waitFor({ state: "hidden" });
    });

    it("is worked by keys, of which none decides by a slip", async () => {
      const { member, page, asks } = await inboxOf([...three, fileEdit], DESKTOP);
      const { keyboard } = page;
      const confirm = async (letter) => {
        await keyboard.press(letter);
        await page.locator("button:focus:not([data-guarded])").waitFor();
        await keyboard.press("Enter");
      };
      await keyboard.press("?");
      await page.getByText("Next row, previous row").waitFor();
      await keyboard.type("jjk");
      await hasFocus(summaryOf(page, asks[0])).toBe(true);

      await page.evaluate(() => {
        const now = performance.now();
        performance.now = () => now;
        window.submits = 0;
        addEventListener("submit", () => window.submits++, true);
      });
      await keyboard.type("a banana\n\n");
      await keyboard.press("Escape");
      await keyboard.press("Escape");
      await keyboard.press("x");
      await tick(page, asks[0]).press("Enter");
      expect(await page.evaluate(() => delete performance.now && window.submits)).toBe(0);

      await summaryOf(page, asks[1]).press("x");
      await confirm("a");
      await statuses(asks).toEqual(["approved", "approved", "pending", "pending"]);
      await hasFocus(summaryOf(page, asks[0])).toBe(true);
      await summaryOf(page, asks[3]).press("a");
      await hasFocus(summaryOf(page, asks[3])).toBe(true);
      await undoTime(member, 30);
      await keyboard.press("k");
      await confirm("r");
      await textOf(rowOf(page, asks[2])).toContain("Ben rejected");
      await keyboard.press("u");
      await button(rowOf(page, asks[2]), "Approve").waitFor();
    });

    it("keeps open rows, ticks, the focus and a draft while asks come and go", async () => {
      const { agent, page, asks, bar } = await inboxOf([...three, { question: "Why?" }], DESKTOP);
      for (const ask of asks.slice(0, 2)) await tick(page, ask).click();
      const box = (await openCard(page, asks[3])).getByLabel("Your answer");
      await box.fill("Half a thought");
      await summaryOf(page, asks[2]).focus();
      const before = await button(rowOf(page, asks[2]), "Approve").boundingBox();
      await decide(web.server.owner, asks[0], { action: "reject" });
      const urgent = await raise(agent, { ...storage, task: "TRIAGE-1" });
      await rowOf(page, urgent).waitFor();
      await textOf(rowOf(page, asks[0])).toContain("Ada rejected");
      await textOf(bar).toContain("1 selected");
      await hasFocus(summaryOf(page, asks[2])).toBe(true);
      expect([await tick(page, asks[1]).isChecked(), await box.isVisible(), await box.inputValue()]).toEqual([
        true,
        true,
        "Half a thought",
      ]);
      expect(await button(rowOf(page, asks[2]), "Approve").boundingBox()).toEqual(before);
      expect(await cardOf(page, urgent).isVisible()).toBe(false);
    });

    it("filters, opens, selects and decides without script", async () => {
      const { page, asks, bar } = await inboxOf([...three, storage], { ...PHONE, javaScriptEnabled: false });
      await summaryOf(page, asks[3]).tap();
      await cardOf(page, asks[3]).getByLabel("SQLite").waitFor();
      await unfold(page, "Filter");
      await page.getByRole("link", { name: "Approval 3" }).tap();
      await page.waitForURL("**/?kind=approval");
      for (const ask of asks.slice(0, 2)) {
        await summaryOf(page, ask).tap();
        await tick(page, ask).tap();
        await tick(page, ask).press("Enter");
      }
      expect(await page.getByRole("checkbox", { checked: true }).count()).toBe(2);
      await button(bar, "Approve").tap();
      await statuses(asks).toEqual(["approved", "approved", "pending", "pending"]);
    });
  });

  describe("reading", () => {
    it("opens a shortened card in place: when asked, when its row opens, and when there is room", async () => {
      const long = (question) => ({ question, context: "word ".repeat(2300), session: "long" });
      const { page, asks } = await inboxOf(["A?", "B?", "C?", "D?"].map(long));
      const answerable = (ask) => cardOf(page, ask).getByLabel("Your answer").waitFor();
      await openCard(page, asks[3]);
      await answerable(asks[3]);
      const path = `${web.server.url}/sessions/${asks[0].session.id}`;
      await page.goto(path);
      await cardOf(page, asks[3]).getByRole("link", { name: "Read it in full" }).tap();
      await answerable(asks[3]);
      expect([page.url(), await cardOf(page, asks[2]).getByText("Read it in full").count()]).toEqual([
        path,
        1,
      ]);
      await must(web.server, "POST", `/v1/asks/${asks[0].id}/cancel`, {});
      await answerable(asks[2]);
    });

    it("turns to the page before when the last card of the last page is settled", async () => {
      const { page } = await inboxOf(Array(21).fill(bash("ls")));
      await page.getByRole("link", { name: "Next page" }).tap();
      await page.waitForURL("**/?from=20");
      await button(page, "Reject").tap();
      await page.waitForURL("**/?from=0");
      expect(await page.locator(".card.open").count()).toBe(20);
    });

    it("scrolls a wide table within its card, and breaks none of its words", async () => {
      const line = (cell) => `|${Array(9).fill(cell).join("|")}|\n`;
      const { page, asks } = await inboxOf([
        { ...storage, context: line("Throughput") + line("-") + line("12,000") },
      ]);
      const table = cardOf(page, asks[0]).getByRole("group", { name: "Table" });
      const measures = await table.evaluate((it) => {
        const word = document.createRange();
        word.selectNodeContents(it.querySelector("th"));
        return [it.scrollWidth > 2 * it.clientWidth, word.getClientRects().length];
      });
      expect([measures, await audit(page)]).toEqual([[true, 1], []]);
    });
  });
}
