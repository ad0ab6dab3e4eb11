import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { failD1 } from "../support/faults.ts";
import { advanceClock } from "../support/objects.ts";
import { connectSlack, pairInSlack, postSigned } from "../support/slack-in-workerd.ts";
import { deployCall, ok, workspace } from "../support/workspace.ts";

const inBot = (work) => runInDurableObject(env.SLACK.getByName("bot"), work);
const pending = () => inBot((_, { storage }) => [...storage.kv.list({ prefix: "pending:" })]);

it.each([
  ["applies it once the database is back", 59, "approved"],
  ["drops it after an hour", 61, "pending"],
])("keeps a press that it acknowledged during an outage, sealed, and %s", async (_, minutes, status) => {
  const { ada, agent } = await workspace();
  await connectSlack(ada);
  await pairInSlack(ada);
  const ask = ok(await agent.post("/v1/asks", deployCall));
  const actions = [{ action_id: "approve", value: ask.id }];
  const press = { type: "block_actions", team: { id: "T1" }, user: { id: "U1" }, actions };

  const outage = failD1(/"destinations"\."address" = /);
  expect((await postSigned("/slack/interactions", { payload: JSON.stringify(press) })).status).toBe(200);
  await expect.poll(() => outage.strikes).toBeGreaterThan(0);
  const kept = await pending();
  expect([kept.length, JSON.stringify(kept).includes(ask.id)]).toEqual([1, false]);

  advanceClock(minutes * 60_000);
  outage.mend();
  await expect.poll(() => inBot((bot) => bot.alarm()).then(pending)).toEqual([]);
  expect(ok(await ada.get(`/v1/asks/${ask.id}`)).status).toBe(status);
});
