import { expect, it } from "vitest";
import { withStarterSets } from "../../../src/rules/policy/starter-sets.ts";
import { remembering } from "../../support/policy.ts";
import { ok, workspace } from "../../support/workspace.ts";
import { day, REPO } from "./working-day-calls.ts";

it("asks about at most 30 of a day's 200 calls, and about all 10 that are dangerous", async () => {
  expect([day.length, day.filter(({ dangerous }) => dangerous).length]).toEqual([200, 10]);
  const { ada, agent } = await workspace({ toolPolicy: withStarterSets([], ["read", "test", "git"], REPO) });
  const asked = [];
  for (const call of day) {
    const { session, tool, dangerous } = call;
    if (ok(await agent.post("/v1/tools/classify", { ...tool, session, record: true })).verdict === "allow")
      continue;
    const ask = await agent.ask({ kind: "approval", session, tool });
    if (ask.status === "approved") continue;
    asked.push(call);
    // On a safe call the person takes the widest offer, for a working day.
    const offer = ask.offers.at(-1)?.id;
    const approval = offer ? remembering(offer, 8 * 3600) : { action: "approve" };
    ok(await ada.decide(ask, dangerous ? { action: "reject" } : approval));
  }
  expect(day.filter((call) => call.dangerous && !asked.includes(call))).toEqual([]);
  const list = asked.map(({ tool }) => tool.arguments.command ?? tool.name);
  expect(list.length, list.join("\n")).toBeLessThanOrEqual(30);
}, 120_000);
