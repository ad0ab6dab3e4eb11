import { Hono } from "hono";
import { sameSecret } from "../auth/secrets.ts";
import { Problem } from "../contract/errors.ts";
import type { Http } from "../http/app.ts";
import { readBody } from "../http/body.ts";
import { parseJson } from "../rules/json.ts";
import { describeError, log } from "../storage/log.ts";
import { readAccount, UPDATES_PATH, webhookSecret } from "./account.ts";
import { botOf } from "./bot/stub.ts";

export const telegram = new Hono<Http>();

let woken = false;

// A start or a deploy may have changed the public URL. The self-hosted launcher calls /health after each
// start. Nothing runs after a deploy to Cloudflare, so there the first request stands in for it.
telegram.use(async ({ env, req }, next) => {
  if (woken || !(env.HOLDPOINT_PUBLIC_URL || req.path === "/health")) return next();
  try {
    if (await readAccount(env)) await botOf(env).wake();
    woken = true;
  } catch (error) {
    log("warn", "telegram.not_woken", { error: describeError(error) });
  }
  await next();
});

telegram.post(UPDATES_PATH, async (c) => {
  const account = await readAccount(c.env);
  const given = c.req.header("X-Telegram-Bot-Api-Secret-Token") ?? "";
  if (!account || !sameSecret(given, webhookSecret(c.env, account)))
    throw new Problem("unauthenticated", "Only Telegram may call this, with the secret that it was given.");
  // A failure is a 503, and Telegram sends the update again.
  await botOf(c.env).take(account, parseJson(await readBody(c)));
  return c.json({});
});
