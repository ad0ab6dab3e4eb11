// What a session waits for its task to learn before it replies.
import { Problem } from "../contract/errors.ts";
import { SECOND } from "../rules/time.ts";
import { taskOf } from "../stubs.ts";
import { publishRemembered } from "./lookups.ts";
import type { SessionParts } from "./transaction.ts";

const REGISTRATION_TIMEOUT = 10 * SECOND;

/** The task learns of a change before its reply goes out, so that answering and then starting a run works. */
export function tellOtherObjects({ outbox }: SessionParts): Promise<boolean> {
  return outbox.flushBriefly([{ to: "task" }, { to: "notes" }]);
}

/** From the moment that a blocker is acknowledged, the gate must know of it. */
export async function registerWithTask({ outbox }: SessionParts, askId: string): Promise<void> {
  if (await outbox.flushBriefly([{ to: "task" }], REGISTRATION_TIMEOUT)) return;
  throw new Problem(
    "unavailable",
    `The task has not yet registered ${askId}. Retry with the same Idempotency-Key.`,
  );
}

/**
 * The task revokes the approvals that earlier runs left for this one. A run that took up a resume may be
 * about to claim one, so its stop is acknowledged only once that is done.
 */
export async function tellOfStop(parts: SessionParts): Promise<void> {
  const { task, resume } = parts.store.session ?? {};
  const [reported] = await Promise.all([tellOtherObjects(parts), publishRemembered(parts)]);
  if (!task) return;
  const revoked =
    reported &&
    (await taskOf(parts.env, task)
      .tellSessions()
      .catch(() => false));
  if (revoked || !resume?.asks.length) return;
  throw new Problem(
    "unavailable",
    "The run has been told, but it may still claim an approval that an earlier run left. Send this again to confirm.",
  );
}
