import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { courierObject, handOver, webhookFor } from "../../support/couriers.ts";
import { drain, sessionObject } from "../../support/objects.ts";
import { bash, remembering, runs } from "../../support/policy.ts";
import { receiver } from "../../support/receiver.ts";
import { madeUpToken, ok, verdict, withSettings, workspace } from "../../support/workspace.ts";

const noRm = runs("rm *", "deny", { name: "No deleting", reason: "Move it to the trash." });

describe("the tool policy", () => {
  it("rejects a denied call as it is asked, and tells the model why", async () => {
    const { ada, agent } = await workspace({ toolPolicy: [noRm] });
    const reply = await agent.post("/v1/asks", bash("ls && sudo rm x"), "once");
    expect(reply).toMatchObject({ status: 201, body: { status: "rejected", offers: [] } });
    expect(reply.body.outcome).toMatchObject({
      by: null,
      rule: noRm,
      summary: expect.stringContaining("trash"),
    });
    expect((await agent.ask(bash("ls && sudo rm x"), "once")).outcome).toEqual(reply.body.outcome);
    expect(verdict(await ada.decide(reply.body, { action: "approve" }))).toBe("409 already_settled");
  });

  it("tells nobody of a call that was denied or covered", async () => {
    const { ada, agent } = await workspace({ toolPolicy: [noRm] });
    const hook = receiver();
    const { id } = await webhookFor(ada, { url: hook.url, agentId: agent.id });
    const first = await agent.ask(bash("ls"));
    ok(await ada.decide(first, remembering("command")));
    await agent.ask(bash("rm x"));
    ok(await agent.consume(await agent.ask(bash("ls -l")), "claim"));
    const last = await agent.ask(bash("make"));
    await handOver(last, courierObject(id));
    expect([...new Set(hook.requests.map(({ event }) => event.data.id))]).toEqual([first.id, last.id]);
  });

  it("refuses to approve what it now denies, edited or not", async () => {
    const { ada, agent } = await workspace();
    const [old, edited] = [
      await agent.ask(bash("rm x")),
      await agent.ask({ ...bash("ls"), allowEdit: true }),
    ];
    await withSettings(ada, { toolPolicy: [noRm] });
    expect(verdict(await ada.decide(old, { action: "approve" }))).toBe("403 denied_by_policy");
    const edit = (command) => ada.decide(edited, { action: "approve", arguments: { command } });
    expect(verdict(await edit("rm y"))).toBe("403 denied_by_policy");
    expect([(await agent.read(old)).status, verdict(await edit("ls -l"))]).toEqual(["pending", "200"]);
  });

  it("holds an agent to the workspace's rules", async () => {
    const { ada, agent } = await workspace({ toolPolicy: [{ tool: "*", verdict: "allow" }] });
    await withSettings(ada, { toolPolicy: [noRm] });
    const { pieces } = ok(
      await agent.post("/v1/tools/classify", { ...bash("ls; rm x").tool, explain: true }),
    );
    expect(pieces).toMatchObject([
      { verdict: "allow", source: "agent" },
      { verdict: "deny", source: "workspace" },
    ]);
    expect((await agent.ask(bash("rm x"))).status).toBe("rejected");
    expect(await agent.ask(bash("ls"))).toMatchObject({ status: "pending", offers: [] });
  });

  it("warns as it is saved, and refuses an unknown op", async () => {
    const { ada, agent } = await workspace();
    await withSettings(ada, {});
    const toolPolicy = [runs("git *", "allow"), runs("git push *", "ask")];
    const unknown = [{ tool: "t", when: [{ path: "a", op: "regex", value: "x" }], verdict: "allow" }];
    for (const path of [`/v1/agents/${agent.id}`, "/v1/settings"]) {
      expect(ok(await ada.patch(path, { toolPolicy })).warnings).toEqual([expect.stringContaining("Rule 2")]);
      expect(verdict(await ada.patch(path, { toolPolicy: unknown }))).toBe("422 invalid");
    }
    expect(ok(await ada.post("/v1/agents", { name: "other", toolPolicy })).warnings).toHaveLength(1);
  });

  it("records what it allowed or denied: a preview on the timeline, and only a hash in the audit log", async () => {
    const { ada, agent } = await workspace({ toolPolicy: [noRm, runs("echo *", "allow")] });
    const session = await agent.start({ name: "work" });
    const classify = (line, more) => agent.post("/v1/tools/classify", { ...bash(line).tool, ...more });
    for (const line of [`echo ${madeUpToken()}`, "rm notes", "ls"])
      ok(await classify(line, { session: "work", record: true }));
    ok(await classify("echo unrecorded", { session: "work" }));
    expect((await ada.events(session)).slice(1)).toMatchObject([
      { type: "tool.allowed", data: { preview: "echo ***" } },
      { type: "tool.denied", data: { preview: "rm notes" } },
    ]);
    await drain(sessionObject(session.id));
    ok(await classify("rm notes", { record: true }));
    const argumentsSha256 = createHash("sha256").update('{"command":"rm notes"}').digest("hex");
    const { items } = ok(await ada.get(`/v1/audit?agentId=${agent.id}&type=tool.denied`));
    const data = { tool: "Bash", rule: noRm, source: "agent", argumentsSha256 };
    expect(items.map((event) => [event.subject, event.data])).toEqual([
      [agent.id, data],
      [session.id, data],
    ]);
  });
});
