import { createHmac } from "node:crypto";
import { receiver } from "./receiver.ts";
import { ok, request } from "./workspace.ts";

export const SLACK_APP = { botToken: "xoxb-example", signingSecret: "example" };

/** Connects a Slack app whose API agrees to everything, and gives that API. */
export async function connectSlack(admin) {
  const api = receiver(
    () => Response.json({ ok: true, team_id: "T1", channel: "C1", ts: "1.1" }),
    "https://slack.com",
  );
  ok(await admin.put("/v1/slack", SLACK_APP));
  return api;
}

export function postSigned(path, fields) {
  const body = String(new URLSearchParams(fields));
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", SLACK_APP.signingSecret)
    .update(`v0:${timestamp}:${body}`)
    .digest("hex");
  const headers = { "X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": `v0=${signature}` };
  return request("POST", path, { headers, body });
}

/** Pairs the member with the user U1 of the team T1, and gives the pairing. */
export async function pairInSlack(member) {
  const text = ok(await member.post("/v1/slack/pairings")).command.replace("/holdpoint ", "");
  ok(await postSigned("/slack/commands", { command: "/holdpoint", text, team_id: "T1", user_id: "U1" }));
  return ok(await member.get("/v1/slack/pairings")).items[0];
}
