import { describe, expect, it } from "vitest";
import { audit } from "../support/audit.ts";
import { decide, must, raise } from "../support/scene.ts";
import { button, cardOf, textOf } from "../support/web.ts";

export function routingTests(web) {
  describe("someone who is only on a route", () => {
    it("gets the ask live, sees another's vote while typing, votes, and reassigns", async () => {
      const { server } = web;
      const [fay, finn, flo, lee] = await Promise.all(
        ["Fay", "Finn", "Flo", "Lee"].map((name) => server.addMember(name)),
      );
      await must(server, "POST", "/v1/groups", { name: "Finance", members: [fay.id, finn.id, flo.id] });
      const route = { to: ["group:finance"], quorum: 3, escalate: [{ after: 3000, to: [server.owner.id] }] };
      const agent = await server.addAgent("support", {
        toolPolicy: [{ tool: "refund", verdict: "ask", route }],
      });
      const page = await web.pageFor(fay);
      await raise(agent, { question: "Not for Fay?", session: "run" });
      const ask = await raise(agent, {
        kind: "approval",
        session: "run",
        tool: { name: "refund", arguments: { cents: 90000 } },
      });

      const card = cardOf(page, ask);
      await textOf(card).toMatch(/For Finance\s+3 approvals are needed/);
      await expect.poll(() => page.title()).toBe("(1) Inbox · Holdpoint");
      expect(await page.content()).not.toContain("Not for Fay");
      const comment = card.getByLabel("Reason or comment");
      await comment.fill("Receipt seen");
      await decide(finn, ask, { action: "approve" });
      await textOf(card).toContain("Finn approved. 2 more approvals are needed.");
      expect(await comment.inputValue()).toBe("Receipt seen");
      await button(card, "Approve").tap();
      await textOf(card).toContain("Your approval is counted.");

      await web.open(ask, page);
      await page.getByRole("link", { name: "Reassign" }).tap();
      await page.getByLabel("Lee", { exact: true }).check();
      expect(await audit(page)).toEqual([]);
      await button(page, "Reassign").tap();
      await textOf(card).toContain("For Finance and Lee");
      await decide(lee, ask, { action: "approve" });
      await textOf(card).toContain("Finn, Fay and Lee approved");
    });
  });
}
