import { and, eq } from "drizzle-orm";
import type { Env } from "../env.ts";
import { unindexed } from "../records/asks.ts";
import { appendEvents, auditEvent } from "../records/audit.ts";
import { atomically, recordsOf } from "../records/database.ts";
import { events } from "../records/schema/records.ts";
import type { Act } from "../rules/access.ts";
import { MINUTE } from "../rules/time.ts";
import type { SessionFacts } from "./peer.ts";

const REPEAT_AFTER = 10 * MINUTE;

/** Logs who attached, watched and typed, each at most once in `REPEAT_AFTER`. It never logs what was typed. */
export class TerminalAudit {
  private readonly env: Env;
  private readonly writtenAt = new Map<string, number>();

  constructor(env: Env) {
    this.env = env;
  }

  async record(what: "attached" | "watched" | "typed", act: Act, session: SessionFacts): Promise<void> {
    const key = `${what} ${act.by?.id} ${act.via}`;
    if (Date.now() - (this.writtenAt.get(key) ?? 0) < REPEAT_AFTER) return;
    const db = recordsOf(this.env);
    const event = auditEvent(act, {
      type: `terminal.${what}`,
      subject: session.id,
      agentId: session.agentId,
    });
    await atomically(db, appendEvents(db, [{ ...event, task: session.task }]));
    this.writtenAt.set(key, Date.now());
  }
}

/** Reads the audit log, since a call to the Terminal object would create one for every session that is viewed. */
export async function wasAttached(env: Env, sessionId: string): Promise<boolean> {
  const found = await recordsOf(env)
    .select({ id: events.id })
    .from(events)
    .where(and(eq(events.subject, sessionId), eq(unindexed(events.type), "terminal.attached")))
    .limit(1);
  return found.length > 0;
}
