import { createHmac } from "node:crypto";
import { type Context, Hono } from "hono";
import { sameSecret } from "../auth/secrets.ts";
import { Problem } from "../contract/errors.ts";
import type { Http } from "../http/app.ts";
import { readBody } from "../http/body.ts";
import { parseJson } from "../rules/json.ts";
import { MINUTE, SECOND } from "../rules/time.ts";
import { COMMANDS_PATH, INTERACTIONS_PATH, readAccount, unsealed } from "./account.ts";
import { slackBotOf } from "./bot/stub.ts";

const MOST_SKEW = 5 * MINUTE;

async function signedForm(c: Context<Http>): Promise<URLSearchParams> {
  const timestamp = c.req.header("X-Slack-Request-Timestamp") ?? "";
  const fresh = Math.abs(Date.now() - Number(timestamp) * SECOND) <= MOST_SKEW;
  const account = fresh ? await readAccount(c.env) : null;
  if (account?.mode === "http") {
    const body = await readBody(c);
    const hmac = createHmac("sha256", await unsealed(c.env, account.sealedSecret));
    const expected = `v0=${hmac.update(`v0:${timestamp}:`).update(body).digest("hex")}`;
    if (sameSecret(c.req.header("X-Slack-Signature") ?? "", expected))
      return new URLSearchParams(new TextDecoder().decode(body));
  }
  throw new Problem(
    "unauthenticated",
    "Only Slack may call this, signed within five minutes with the app's signing secret.",
  );
}

async function acknowledge(c: Context<Http>, payload: unknown): Promise<Response> {
  const reply = await slackBotOf(c.env).take(payload);
  return reply ? c.json(reply) : c.body(null, 200);
}

export const slack = new Hono<Http>();

slack.post(COMMANDS_PATH, async (c) => acknowledge(c, Object.fromEntries(await signedForm(c))));

slack.post(INTERACTIONS_PATH, async (c) => {
  const payload = (await signedForm(c)).get("payload") ?? "";
  return acknowledge(c, parseJson(new TextEncoder().encode(payload)));
});
