import { exports } from "cloudflare:workers";
import { expect, it } from "vitest";
import { Holdpoint } from "../../src/client/index.ts";
import { ORIGIN, workspace } from "../support/workspace.ts";

it("the SDK starts a run and guards a tool from inside a Worker", async () => {
  const { ada, agent } = await workspace();
  const hp = new Holdpoint({
    url: ORIGIN,
    key: agent.token,
    fetch: (url, init) => exports.default.fetch(url, init),
  });
  const run = await hp.sessions.start();
  const double = run.guard("double", ({ n }) => n * 2);
  const result = await double({ n: 21 }, { onAsk: (ask) => ada.decide(ask, { action: "approve" }) });
  expect(result).toMatchObject({ ran: true, output: 42 });
  expect((await run.end()).endReason).toBe("completed");
});
