import { expect, it, onTestFinished, vi } from "vitest";
import { verifyApproval } from "../../src/client/index.ts";
import { describeInBrowser, launchBrowser, signedInPage } from "../support/browser.ts";
import { listen } from "../support/listener.ts";
import { clientFor, pendingAsks } from "../support/people.ts";
import { must } from "../support/scene.ts";
import { startServer } from "../support/server.ts";
import { connectSlack, pairInSlack, startSlack } from "../support/slack.ts";
import { confirmedAddress, FROM, linkIn, startSmtp } from "../support/smtp.ts";
import { button } from "../support/web.ts";

/** The service that moves the money. It takes nothing on the agent's word. */
function paymentsTrusting(url, paid) {
  return listen(async (_request, body, response) => {
    const { jws, refund } = JSON.parse(body);
    try {
      const { approvers } = await verifyApproval({ jws, tool: "refund", arguments: refund, url, quorum: 2 });
      paid.push({ ...refund, approvers });
      response.end("Paid.");
    } catch (error) {
      response.writeHead(403).end(error.message);
    }
  });
}

describeInBrowser("a large refund", () => {
  it("is approved in Slack and, once it escalates, from a mail; it runs once, and its proof fits no other amount", async () => {
    const [slack, smtp, browser] = await Promise.all([startSlack(), startSmtp(), launchBrowser()]);
    onTestFinished(() => Promise.all([slack.close(), smtp.close(), browser.close()]));
    const server = await startServer({
      flags: ["--allow-private-webhooks"],
      env: { HOLDPOINT_SLACK_API: slack.url },
    });
    const paid = [];
    const payments = await paymentsTrusting(server.url, paid);
    await connectSlack(server, slack);
    await must(server, "PUT", "/v1/email", { url: smtp.url, from: FROM });

    const [fay, finn, rita] = await Promise.all(
      ["Fay", "Finn", "Rita"].map((name) => server.addMember(name)),
    );
    await must(server, "POST", "/v1/groups", { name: "finance", members: [fay.id, finn.id, rita.id] });
    const [fayInSlack, ritaInSlack] = [await pairInSlack(slack, fay), await pairInSlack(slack, rita)];
    const address = await confirmedAddress(smtp, finn);
    const page = await signedInPage(browser, finn);
    // Finn is in his quiet hours, so only the escalation reaches him.
    const [from, to] = [-1, 1].map((hours) =>
      new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16),
    );
    await must(finn, "PATCH", "/v1/me/notifications", {
      quietHours: { from, to, timeZone: "UTC", allowEscalations: true },
    });
    const finance = ["group:finance"];
    const route = { to: finance, quorum: 2, escalate: [{ after: 10, to: finance }] };
    const when = [{ path: "cents", op: "gt", value: 50_000 }];
    const agent = await server.addAgent("support", {
      groups: ["finance"],
      toolPolicy: [{ tool: "refund", when, verdict: "ask", route }],
    });

    const hp = clientFor(server, agent.key);
    const pay = (jws, refund) =>
      fetch(payments.url, { method: "POST", body: JSON.stringify({ jws, refund }) });
    const tool = vi.fn(async (refund) => (await pay(await hp.asks.proof(ask.id), refund)).text());
    const refund = { order: "A-1", cents: 90_000 };
    const running = hp.guard("refund", tool)(refund, { route: { to: finance, except: [rita.id] } });
    const [ask] = await pendingAsks(clientFor(server, server.token), {});

    const card = await fayInSlack.sees(ask.url);
    // Quiet hours hold back what is new, and never the rewriting of a card that she already has.
    await must(fay, "PATCH", "/v1/me/notifications", { quietHours: { from, to, timeZone: "UTC" } });
    expect(card.labels).toContain("Reject");
    await fayInSlack.press(card, "Approve");
    await expect
      .poll(async () => (await hp.asks.get(ask.id)).votes)
      .toMatchObject([{ by: { id: fay.id }, via: "slack" }]);
    expect((await rita.request("POST", `/v1/asks/${ask.id}/answer`, { action: "approve" })).status).toBe(404);

    const mail = await smtp.received(address, ask.url);
    expect(mail.subject).toMatch(/^Escalated: support needs approval/);
    await page.goto(linkIn(mail, "Open the card"));
    expect(tool).not.toHaveBeenCalled();
    await button(page, "Approve").tap();

    expect(await running).toMatchObject({ ran: true, output: "Paid." });
    expect(tool).toHaveBeenCalledOnce();
    await expect.poll(() => card.labels).not.toContain("Reject");
    const { outcome } = await hp.asks.get(ask.id);
    const again = await agent.request("POST", `/v1/asks/${ask.id}/consumed`, {
      digest: outcome.digest,
      claim: "another",
    });
    expect(again.status).toBe(409);
    const larger = await pay(await hp.asks.proof(ask.id), { ...refund, cents: 900_000 });
    expect([larger.status, await larger.text()]).toEqual([403, "The approval is for other arguments."]);
    expect(paid).toEqual([{ ...refund, approvers: [fay.id, finn.id] }]);
    expect(ritaInSlack.messages().filter(({ text }) => text.includes(ask.url))).toEqual([]);
  });
});
