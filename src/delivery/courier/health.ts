import { appendEvents, auditEvent } from "../../records/audit.ts";
import { atomically, recordsOf } from "../../records/database.ts";
import { changeDestination, deleteDestination } from "../../records/destinations.ts";
import { nobody } from "../../rules/access.ts";
import { log } from "../../storage/log.ts";
import type { Channel, Recipient, Result } from "../channel.ts";

/** Keeps a destination's row true to how it is doing. Only a change is written. */
export async function recordHealth(
  { env, destination }: Recipient,
  channel: Channel,
  result: Result,
): Promise<void> {
  const db = recordsOf(env);
  const { id, agentId, failingSince, lastError } = destination;
  const now = Date.now();
  if (!("error" in result)) {
    if (failingSince === null) return;
    await atomically(db, [changeDestination(db, id, { failingSince: null, lastError: null })]);
    return;
  }
  const { error } = result;
  const failing = { failingSince: failingSince ?? now, lastError: error };
  if (result.kind === "gone") {
    const entry = { type: `${channel.name}.gone`, subject: id, agentId, data: { error } };
    await atomically(db, [
      channel.whenGone === "delete"
        ? deleteDestination(db, id)
        : changeDestination(db, id, { ...failing, disabledAt: now }),
      ...appendEvents(db, [auditEvent(nobody, entry)]),
    ]);
  } else if (error !== lastError) {
    log("warn", "delivery.failing", { destination: id, error });
    await atomically(db, [changeDestination(db, id, failing)]);
  }
}
