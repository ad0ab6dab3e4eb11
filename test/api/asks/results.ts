import { exports } from "cloudflare:workers";
import { describe, expect, it, vi } from "vitest";
import { Holdpoint } from "../../../src/client/index.ts";
import { cardOf } from "../../../src/rules/card/card.ts";
import { modelOf } from "../../mcp/client.ts";
import { drain, everythingStored, sessionObject } from "../../support/objects.ts";
import { visitorFor } from "../../support/visitor.ts";
import {
  deployCall,
  madeUpToken,
  ORIGIN,
  ok,
  shipIt,
  unique,
  verdict,
  workspace,
} from "../../support/workspace.ts";

async function claimed() {
  const { ada, agent } = await workspace();
  const ask = ok(await ada.decide(await agent.ask(deployCall), { action: "approve" }));
  ok(await agent.consume(ask, "run-1"));
  const report = (body) => agent.post(`/v1/asks/${ask.id}/result`, { claim: "run-1", ...body });
  return { ada, agent, ask, report };
}

describe("the result of an approved call", () => {
  it("is recorded once, under the claim that took it, and reaches the card and the audit log", async () => {
    const { ada, agent, ask, report } = await claimed();
    expect(verdict(await report({ claim: "run-2", ok: true }))).toBe("409 already_consumed");
    const { result, version } = ok(await report({ ok: false, summary: " Disk full\n" }));
    expect(result).toEqual({ ok: false, summary: "Disk full", at: expect.any(String) });
    expect(ok(await report({ ok: true }))).toMatchObject({ result, version });
    expect(cardOf(await ada.read(ask), { now: Date.now() }).outcome.result).toMatchObject({
      text: "builder reports that the call failed.",
      summary: "Disk full",
    });
    await drain(sessionObject(ask.session.id));
    const page = await visitorFor(ada);
    expect((await page.get(`/asks/${ask.id}`)).text).toMatch(/reports that the call failed\.\s*Disk full/);
    expect((await page.get(`/settings/audit?agentId=${agent.id}`)).text).toContain("Approved call failed");
    const { items } = ok(await ada.get(`/v1/audit?agentId=${agent.id}&type=ask.executed`));
    expect(items.map(({ data }) => data)).toEqual([{ kind: "approval", ok: false, tool: "deploy" }]);
    expect((await agent.events(ask.session))[0].data.result).toBeUndefined();
  });

  it("ends its claim, at every door", async () => {
    const { agent, ask, report } = await claimed();
    ok(await agent.consume(ask, "run-1"));
    ok(await report({ ok: true }));
    expect(verdict(await agent.consume(ask, "run-1"))).toBe("409 already_consumed");
    expect((await modelOf(agent).call("wait", { id: ask.id, claim: "run-1" })).status).toBe("already_used");
  });

  it("is refused for whatever no run has claimed", async () => {
    const { ada, agent } = await workspace();
    const [pending, approved, rejected] = await Promise.all([1, 2, 3].map(() => agent.ask(deployCall)));
    ok(await ada.decide(approved, { action: "approve" }));
    ok(await agent.consume(ok(await ada.decide(rejected, { action: "reject" })), "run"));
    const answered = ok(await agent.consume(ok(await ada.answer(await agent.ask(shipIt), "Yes")), "run"));
    for (const { id } of [pending, approved, rejected, answered])
      expect(verdict(await agent.post(`/v1/asks/${id}/result`, { claim: "run", ok: true }))).toBe(
        "409 not_claimed",
      );
  });

  it("has its summary cut, and masked even where the cut falls inside a credential", async () => {
    const { ask, report } = await claimed();
    const [first, second] = [madeUpToken(), madeUpToken()];
    const summary = `${`401 for ${first} `.padEnd(1980, ".")} ${second} ${"and more ".repeat(50_000)}`;
    const { result } = ok(await report({ ok: false, summary }));
    expect(result.summary).toMatch(/^401 for \*\*\* /);
    expect(result.summary).toHaveLength(2000);
    expect(await everythingStored(sessionObject(ask.session.id))).not.toContain(second.slice(0, 12));
  });

  it.for(["before", "after"])("loses its summary to a redaction that comes %s it", async (when) => {
    const { ada, ask, report } = await claimed();
    const summary = unique("private");
    const steps = [() => ada.post(`/v1/asks/${ask.id}/redact`), () => report({ ok: true, summary })];
    for (const step of when === "before" ? steps : steps.reverse()) {
      ok(await step());
      await drain(sessionObject(ask.session.id));
    }
    expect((await ada.read(ask)).result).toMatchObject({ ok: true, summary: null });
    expect(await everythingStored(sessionObject(ask.session.id))).not.toContain(summary);
  });
});

describe("the SDK's guard", () => {
  async function guarding(refuses = () => false) {
    const { ada, agent } = await workspace();
    const onWarning = vi.fn();
    const fetch = async (url, init) =>
      refuses(url) ? new Response(null, { status: 502 }) : exports.default.fetch(url, init);
    const hp = new Holdpoint({ url: ORIGIN, key: agent.token, fetch, onWarning, retrySeconds: 0 });
    const asked = [];
    const onAsk = (ask) => asked.push(ask) && ada.decide(ask, { action: "approve" });
    return { hp, onAsk, onWarning, result: async () => (await ada.read(asked.at(-1))).result };
  }

  it("reports a success, and a failure, which it throws on", async () => {
    const { hp, onAsk, result } = await guarding();
    await hp.guard("double", ({ n }) => n * 2, { onAsk, summarize: (n) => `Made ${n}` })({ n: 2 });
    expect(await result()).toMatchObject({ ok: true, summary: "Made 4" });
    await hp.guard("count", () => null, { onAsk, summarize: (rows) => `${rows.length} rows` })({});
    expect(await result()).toMatchObject({ ok: true, summary: null });
    const error = new Error("Card declined");
    await expect(hp.guard("refund", () => Promise.reject(error), { onAsk })({})).rejects.toBe(error);
    expect(await result()).toMatchObject({ ok: false, summary: "Card declined" });
  });

  it("neither fails nor repeats a call whose result it cannot report", async () => {
    const { hp, onAsk, onWarning } = await guarding((url) => url.endsWith("/result"));
    const refund = vi.fn(() => "done");
    expect(await hp.guard("refund", refund, { onAsk })({})).toMatchObject({ ran: true, output: "done" });
    expect(refund).toHaveBeenCalledOnce();
    expect(onWarning).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("was not recorded"));
  });

  it("lets a replayed step repeat its own claim, until the call has a result", async () => {
    const { hp, onAsk } = await guarding();
    const step = { key: "step-1", claim: "run-1", onAsk };
    expect(await hp.tools.authorize({ name: "refund", arguments: {} }, step)).toMatchObject({
      allowed: true,
    });
    const refund = vi.fn();
    const guarded = hp.guard("refund", refund);
    expect(await guarded({}, { ...step, claim: "run-2" })).toMatchObject({ ran: false, reason: "claimed" });
    expect(await guarded({}, step)).toMatchObject({ ran: true });
    expect(await guarded({}, step)).toMatchObject({
      ran: false,
      message: expect.stringContaining("succeeded"),
    });
    expect(refund).toHaveBeenCalledOnce();
  });
});
