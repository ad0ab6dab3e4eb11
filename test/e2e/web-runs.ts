import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, it } from "vitest";
import { audit } from "../support/audit.ts";
import { must, raise, shellCall } from "../support/scene.ts";
import { button, textOf, unfold } from "../support/web.ts";

const report = (agent, session, activity = "working", more = {}) =>
  must(agent, "POST", "/v1/sessions/activity", { session, activity, ...more });
const rowOf = (page, { id }) => page.locator(`#${id}`);

/** A real server's clock cannot be moved, so the run's record is aged instead, which tells no page. */
function age(server, { id }, ms) {
  const files = globSync(join(server.data, "**/d1/**/*.sqlite"));
  const database = new DatabaseSync(
    files.find((file) => !file.endsWith("metadata.sqlite")),
    { timeout: 10_000 },
  );
  database
    .prepare("update sessions set record = json_set(record, '$.heardAt', ?) where id = ?")
    .run(Date.now() - ms, id);
  database.close();
}

export function runTests(web) {
  async function openBoard(page) {
    await page.getByRole("link", { name: "Runs", exact: true }).tap();
    await page.getByRole("heading", { name: "Runs", exact: true }).waitFor();
  }

  describe("the runs board", () => {
    it("guarantee 12, the page tells the truth: a run turns silent on an open page, with no event", async () => {
      const { agent, page } = await web.freshInbox();
      await page.clock.install();
      await page.routeWebSocket("**/live", () => {});
      const run = await report(agent, "quiet");
      await expect.poll(async () => (await must(agent, "GET", "/v1/sessions")).items.length).toBe(1);
      const caughtUp = page.waitForResponse(
        (reply) => reply.url().endsWith("/runs") && reply.request().resourceType() === "fetch",
      );
      await openBoard(page);
      await caughtUp;
      await textOf(rowOf(page, run)).toMatch(/Working\s+last heard just now/);
      age(web.server, run, 16 * 60_000);
      await page.clock.fastForward(30_000);
      await textOf(rowOf(page, run)).toMatch(/Silent\s+last heard 16\smin ago/);
    });

    it("starts, messages and stops runs, and loses no typing while rows move or end", async () => {
      const { agent, page } = await web.freshInbox();
      await openBoard(page);
      await unfold(page, "Start a run");
      await page.getByLabel("Task", { exact: true }).fill("SHOP-7");
      await page.getByLabel("What it should do").fill("Fix the importer");
      await button(page, "Start run").tap();
      await textOf(page.locator("#due")).toMatch(/builder on SHOP-7\s+No free worker/);
      const started = await must(agent, "POST", "/v1/sessions", { task: "SHOP-7", title: "Importer" });
      expect(started.brief).toContain("Fix the importer");

      const workplace = { repository: "shop", branch: "main", machine: "ada-laptop" };
      const other = await report(agent, "claude-1", "working", { title: "shop · main", workplace });
      const row = rowOf(page, started);
      const box = row.getByLabel("Message to this run");
      await unfold(row, "Message");
      await box.fill("Prices are in cents");
      const ask = await raise(agent, { ...shellCall, session: started.name });
      await textOf(page.locator(".run").first()).toMatch(
        /Importer.*Needs you.*npm run migrate.*closes these/s,
      );
      expect(await audit(page)).toEqual([]);
      await button(row, "Send only").tap();
      await textOf(row).toContain("Sent.");
      const { items } = await must(agent, "GET", `/v1/sessions/${started.id}/events`);
      expect(items.at(-1).data).toMatchObject({ text: "Prices are in cents", steer: false });

      await unfold(row, "Stop");
      await button(row, "Stop this run").tap();
      expect(await web.outcomeOf(ask)).toMatchObject({ reason: "session_ended" });
      await textOf(row).toContain("Stopped by Ben");
      expect(await row.locator("form").count()).toBe(0);

      await unfold(rowOf(page, other), "Message");
      await rowOf(page, other).getByLabel("Message to this run").fill("Half a thought");
      await must(agent, "POST", `/v1/sessions/${other.id}/end`, { reason: "completed" });
      await textOf(rowOf(page, other)).toContain("Completed");
      const kept = rowOf(page, other).getByLabel("Message to this run");
      expect([await kept.inputValue(), await kept.isVisible()]).toEqual(["Half a thought", true]);
    });

    it("follows the end of a run's output", async () => {
      const { agent, page } = web;
      const run = await must(agent, "POST", "/v1/sessions", { title: "Build" });
      await page.goto(run.url);
      const output = page.getByRole("region", { name: "The end of the output" });
      for (const count of [100, 200]) {
        const text = Array.from({ length: count }, (_, index) => `line ${index + 1}`).join("\n");
        await must(agent, "PUT", `/v1/sessions/${run.id}/output`, { text });
        await textOf(output).toContain(`line ${count}`);
        const [frame, all] = [await output.boundingBox(), await output.locator("pre").boundingBox()];
        expect(all.height).toBeGreaterThan(frame.height);
        expect(Math.abs(all.y + all.height - frame.y - frame.height)).toBeLessThan(2);
        expect(frame.y + frame.height).toBeLessThan((await page.locator(".rail").boundingBox()).y);
      }
    });
  });
}
