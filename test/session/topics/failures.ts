import { describe, expect, it } from "vitest";
import { visitorFor } from "../../support/visitor.ts";
import { ok, taskPath, unique, workspace } from "../../support/workspace.ts";

describe("a failed run on its task's page", () => {
  it("shows its reason and output as text, to those entitled to its agent, until the task is closed", async () => {
    const { ada, agent } = await workspace();
    const task = unique("FAILED");
    const { id } = ok(await agent.post("/v1/sessions", { task }));
    await agent.put(`/v1/sessions/${id}/output`, { text: "\u001b[31m<b>no disk" });
    ok(await agent.post(`/v1/sessions/${id}/end`, { reason: "failed", failure: "<i>It crashed." }));
    const shownTo = async (member) => (await (await visitorFor(member)).get(`/tasks/${task}`)).text;

    expect(await shownTo(ada)).toContain("&lt;i&gt;It crashed. &lt;b&gt;no disk");
    const toBen = await shownTo(await ada.addMember("Ben"));
    expect(toBen).toContain(task);
    expect(toBen).not.toMatch(/It crashed|no disk/);
    ok(await ada.put(taskPath(task), { status: "completed" }));
    expect(await shownTo(ada)).not.toContain("It crashed");
  });
});
