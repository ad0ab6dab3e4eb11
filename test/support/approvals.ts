import { drain, sessionObject } from "./objects.ts";
import { ok } from "./workspace.ts";

export const bash = (command) => ({ name: "Bash", arguments: { command } });
export const runs = (value, verdict = "allow") => ({
  tool: "Bash",
  when: [{ path: "command", op: "command", value }],
  verdict,
});

/** An approval that is in the records, with the member's decision if one is given. */
export async function recorded(agent, tool, member, decision = "approve", fields = {}) {
  const ask = await agent.ask({ kind: "approval", tool, session: "work", ...fields });
  if (member) ok(await member.decide(ask, typeof decision === "string" ? { action: decision } : decision));
  await drain(sessionObject(ask.session.id));
  return ask;
}

/** Copies an ask's row in the records, since thousands of real asks would take minutes. */
export function copyRow(database, ask, copies) {
  return database
    .prepare(
      `with recursive n(i) as (select 1 union all select i + 1 from n where i < ?1)
       insert into asks (id, version, agent_id, session_id, kind, status, withheld, created_at, settled_at, urgency, size, record)
       select id || '-' || i, version, agent_id, session_id, kind, status, withheld, created_at, settled_at, urgency, size, record
       from asks, n where id = ?2`,
    )
    .bind(copies, ask.id)
    .run();
}
