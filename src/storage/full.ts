import { Problem } from "../contract/errors.ts";
import type { Env } from "../env.ts";
import { describeError, log } from "./log.ts";

/** Cloudflare gives these errors no code, so its wording is all there is to go by. */
const FULL = /SQLITE_FULL|Exceeded maximum DB size|D1's maximum account storage limit/i;

/** Self-hosted, workerd reports a full disk as "internal error", so the launcher is asked. */
async function isDiskFull({ DISK }: Env): Promise<boolean> {
  const reply = await DISK?.fetch("http://disk/").catch(() => undefined);
  return reply?.status === 507;
}

/** The refusal that says so, if full storage explains this failure. Its code is the one that clients retry. */
export async function fullProblem(env: Env, error: unknown): Promise<Problem | undefined> {
  if (error instanceof Problem && (error.code !== "unavailable" || error.body.reason)) return undefined;
  if (!FULL.test(describeError(error)) && !(await isDiskFull(env))) return undefined;
  log("error", "storage.full", { error: "Storage is full. Make room, and the server carries on by itself." });
  return new Problem(
    "unavailable",
    "The server's storage is full, so it could not finish this. Nothing already accepted is lost. " +
      "Once its administrator has made room, send this again, with the same Idempotency-Key if it had one.",
    { reason: "storage_full" },
  );
}
