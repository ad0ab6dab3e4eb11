import { resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { describeInBrowser, launchBrowser, PHONE, signedInPage } from "../../support/browser.ts";
import { listen } from "../../support/listener.ts";
import { phoneOf } from "../../support/phone.ts";
import { must } from "../../support/scene.ts";
import { startSupportApp } from "../../support/support-app.ts";
import { button, cardOf, textOf } from "../../support/web.ts";
import { startWorkflowWorker } from "../../support/workflows.ts";

/** examples/workflow and examples/support, as they are. */
export function refundStory(server) {
  describeInBrowser("a refund", () => {
    it("is chosen by a customer in React, approved by a member after a crash, runs once, and shows its result", async () => {
      const refunds = [];
      const payments = await listen((_request, body, response) => {
        response.end(JSON.stringify({ id: `re_${refunds.push(JSON.parse(body))}` }));
      });
      const ben = await server.addMember("Ben");
      const agent = await server.addAgent("Shop assistant", { responders: [ben.id] });
      const bindings = {
        HOLDPOINT_URL: server.url,
        HOLDPOINT_KEY: agent.key,
        PAYMENTS_URL: payments.url,
        START_TOKEN: "start",
      };
      const [browser, app, worker] = await Promise.all([
        launchBrowser(),
        startSupportApp(server, agent),
        startWorkflowWorker(resolve("examples/workflow/worker.mjs"), { bindings }),
      ]);
      onTestFinished(() => browser.close());
      const hook = { url: `${worker.url}/holdpoint`, events: ["ask.settled"], agentId: agent.id };
      await worker.restart({
        HOLDPOINT_WEBHOOK_SECRET: (await must(server, "POST", "/v1/webhooks", hook)).secret,
      });

      const [customer, other] = await Promise.all([browser.newPage(PHONE), browser.newPage(PHONE)]);
      const toldOther = [];
      other.on("response", (response) =>
        response.text().then(
          (text) => toldOther.push(text),
          () => {},
        ),
      );
      await Promise.all([customer.goto(app.urlOf("cust_42")), other.goto(app.urlOf("cust_7"))]);
      const started = await fetch(worker.url, {
        method: "POST",
        headers: { authorization: "Bearer start" },
        body: JSON.stringify({ customer: "cust_42", order: "A-1042", cents: 4200 }),
      });
      const { id } = await started.json();

      await customer.getByLabel("A refund").check();
      await button(customer, "Send").click();
      const ada = phoneOf(server, agent);
      const question = await ada.nextCard();
      const approval = await ada.nextCard();
      expect((await ada.read(question)).outcome.by).toMatchObject({ type: "guest", id: "cust_42" });
      expect(approval).toMatchObject({
        status: "pending",
        tool: { name: "refund", arguments: { cents: 4200 } },
      });

      await server.kill9();
      await server.restart();
      expect(refunds).toEqual([]);

      const member = await signedInPage(browser, ben);
      await member.goto(approval.url);
      const card = cardOf(member, approval);
      await button(card, "Approve").click();
      await textOf(card).toMatch(
        /Shop assistant reports that the call succeeded\.\s+Refund re_1 is on its way\./,
      );
      await expect
        .poll(() => worker.status(id))
        .toMatchObject({ status: "complete", output: { id: "re_1" } });
      expect(refunds).toEqual([{ order: "A-1042", cents: 4200 }]);

      // The approval was the team's, so the first customer has only their own question.
      await Promise.all([customer.reload(), other.reload()]);
      expect(await customer.getByRole("article").count()).toBe(1);
      expect(await other.getByRole("article").count()).toBe(0);
      expect(toldOther.join()).toContain("Nothing is waiting for you");
      expect(toldOther.join()).not.toMatch(/A-1042|cust_42|re_1\b/);
      const { token } = await (await fetch(`${app.urlOf("cust_7")}/link`, { method: "POST" })).json();
      for (const ask of [question, approval])
        expect((await server.requestAs(token)("GET", `/v1/asks/${ask.id}`)).status).toBe(404);
    });
  });
}
