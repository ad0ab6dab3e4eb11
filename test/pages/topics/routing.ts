import { describe, expect, it } from "vitest";
import { refund, team } from "../../support/finance.ts";
import { formOn, submit } from "../../support/managing.ts";
import { drain, sessionObject } from "../../support/objects.ts";
import { visitorFor } from "../../support/visitor.ts";
import { ok, shipIt } from "../../support/workspace.ts";

const approve = { action: "approve" };

describe("a routed ask's pages", () => {
  it("say whom it is for, who has approved and when it escalates, and then name every approver", async () => {
    const { fay, finn, group, agent } = await team(({ finance, flo, lee }) => ({
      to: [finance],
      except: [flo.id],
      quorum: 2,
      escalate: [{ after: 930, to: [lee.id] }],
    }));
    const ask = await agent.ask(refund(50_000));
    const path = `/asks/${ask.id}`;
    const [fays, finns] = await Promise.all([fay, finn].map(visitorFor));
    const fresh = await fays.get(path);
    expect(fresh.text).toContain(
      `For ${group.name}, except Flo 2 approvals are needed. Escalates to Lee in 15`,
    );
    expect(fresh.html).not.toContain('name="arguments"');

    const voted = await submit(fays, `${path}/answer`, { ...approve, comment: "Receipt seen." });
    expect(voted.text).toContain("Your approval is counted.");
    expect(voted.html).not.toContain('value="approve"');
    const other = await finns.get(path);
    expect(other.text).toContain("Fay approved. 1 more approval is needed.");
    expect(other.text).not.toContain("Your approval");

    ok(await finn.decide(ask, approve));
    const settled = await fays.get(path);
    expect(settled.text).toContain("Comment from Fay Receipt seen. Fay and Finn approved");
    expect(settled.text).not.toContain("Escalates");
  });

  it("show someone who is only on the route that ask, and nothing else of its session", async () => {
    const { fay, agent } = await team();
    const ask = await agent.ask(refund(50_000));
    const others = [await agent.ask(refund(5)), await agent.ask({ ...shipIt, session: "run" })];
    await drain(sessionObject(ask.session.id));
    const page = await visitorFor(fay);
    for (const path of ["/", `/asks/${ask.id}`, `/asks/${ask.id}/card`]) {
      const { html } = await page.get(path);
      expect(html).toContain(`action="/asks/${ask.id}/answer"`);
      for (const hidden of [ask.session.id, agent.id, ...others.map(({ id }) => id)])
        expect(html, path).not.toMatch(new RegExp(`(href|action)="[^"]*${hidden}`));
    }
    expect((await page.get(`/sessions/${ask.session.id}`)).status).toBe(404);
    expect((await page.get("/runs")).html).not.toContain(ask.session.id);
  });

  it("say that a quorum is out of reach, until an admin reassigns it", async () => {
    const { ada, lee, ray, group, agent } = await team(({ lee }) => ({ to: [lee.id], quorum: 2 }));
    const path = `/asks/${(await agent.ask(refund(50_000))).id}`;
    const [admin, responder] = await Promise.all([ada, ray].map(visitorFor));
    const shown = await admin.get(path);
    expect(shown.text).toContain("too few people");
    expect(shown.html).toContain(`href="${path}/reassign"`);
    expect((await responder.get(path)).html).not.toContain("/reassign");
    expect((await responder.post(`${path}/reassign`, { to: ray.id })).status).toBe(403);

    const form = formOn(await admin.get(`${path}/reassign`), `${path}/reassign`);
    expect((await admin.post(`${path}/reassign`, form.with({ to: [] }))).text).toContain(
      "Choose at least one",
    );
    const to = [lee.id, `group:${group.name.toLowerCase()}`];
    const after = await submit(admin, `${path}/reassign`, form.with({ to }));
    expect(after.text).toContain(`For Lee and ${group.name}`);
    expect(after.text).not.toContain("too few people");
  });

  it("tell someone who reassigns an ask away from themselves where it went", async () => {
    const { fay, lee, agent } = await team(({ finance }) => ({ to: [finance] }));
    const ask = await agent.ask(refund(50_000));
    const after = await submit(await visitorFor(fay), `/asks/${ask.id}/reassign`, { to: lee.id });
    expect([after.status, after.text]).toEqual([200, expect.stringContaining("It is for Lee.")]);
  });
});
