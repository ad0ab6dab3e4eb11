import { exports } from "cloudflare:workers";
import { expect, it, onTestFinished, vi } from "vitest";
import { Holdpoint } from "../../src/client/index.ts";
import { ORIGIN, shipIt, workspace } from "../support/workspace.ts";

const clientOf = ({ token }) =>
  new Holdpoint({ url: ORIGIN, key: token, fetch: (url, init) => exports.default.fetch(url, init) });

it("the SDK starts a run and guards a tool from inside a Worker", async () => {
  const { ada, agent } = await workspace();
  const run = await clientOf(agent).sessions.start();
  const double = run.guard("double", ({ n }) => n * 2);
  const result = await double({ n: 21 }, { onAsk: (ask) => ada.decide(ask, { action: "approve" }) });
  expect(result).toMatchObject({ ran: true, output: 42 });
  expect((await run.end()).endReason).toBe("completed");
});

it("the SDK shows the warnings of an ask once, and those of a list", async () => {
  const { ada, agent } = await workspace();
  const warn = vi.spyOn(console, "warn");
  onTestFinished(() => warn.mockRestore());
  const hp = clientOf(agent);
  const onAsk = (ask) => ada.answer(ask, "Yes");
  const result = await hp.ask({ ...shipIt, mood: "calm" }, { onAsk, handle() {} });
  expect(result.warnings).toEqual([expect.stringMatching(/^mood: Ignored/)]);
  await hp.asks.list({ stauts: "pending" });
  expect(warn.mock.calls.flat().filter((line) => line.startsWith("holdpoint:"))).toEqual([
    expect.stringContaining("mood"),
    expect.stringContaining("stauts"),
  ]);
});

it("the SDK's guard sends its tool's schema, tells of being asked back, and replays under a new schema", async () => {
  const { ada, agent } = await workspace();
  const fetch = (url, init) => exports.default.fetch(url, init);
  const hp = new Holdpoint({ url: ORIGIN, key: agent.token, session: null, fetch });
  const guarded = (schema) => hp.guard("double", ({ n }) => n * 2, { title: "Double it", schema });
  const onAsk = (ask) => ada.post(`/v1/asks/${ask.id}/ask-back`, { text: "Why?" });
  const result = await guarded({ required: ["n"] })({ n: 1 }, { key: "step", onAsk });
  expect(result).toMatchObject({ ran: false, message: expect.stringMatching(/Why\?.*ask again/s) });
  expect(result.ask.tool).toMatchObject({ title: "Double it", schema: { required: ["n"] } });
  expect((await guarded({ type: "object" })({ n: 1 }, { key: "step" })).ask.id).toBe(result.ask.id);
});

it("the SDK's guard does not run a call that a person stopped just before its claim", async () => {
  const { ada, agent } = await workspace();
  const started = await agent.start();
  async function fetch(url, init) {
    if (url.endsWith("/consumed")) await ada.steer(started, "Fix the tests first");
    return exports.default.fetch(url, init);
  }
  const deploy = vi.fn();
  const guarded = new Holdpoint({ url: ORIGIN, key: agent.token, session: started.name, fetch }).guard(
    "deploy",
    deploy,
  );
  const result = await guarded({}, { onAsk: (ask) => ada.decide(ask, { action: "approve" }) });
  expect(result).toMatchObject({
    ran: false,
    reason: "revoked",
    message: expect.stringContaining("did not run"),
  });
  expect(deploy).not.toHaveBeenCalled();
});
