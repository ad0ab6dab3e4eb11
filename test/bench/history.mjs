const ASKS_PER_SESSION = 10;
const ASKS_PER_TASK = 100;

/**
 * Fills D1 with settled asks, each with its two events, by copying the rows of one real ask. A tenth are
 * on tasks. Sending them through the API would take hours, and leave the same rows.
 */
export function addHistory(records, ask, count) {
  const numbers = (limit) =>
    `with recursive n(i) as (select 0 union all select i + 1 from n where i + 1 < ${limit})`;
  const id = (prefix, number, width) => `printf('${prefix}%0${width}d', ${number})`;
  const askId = id("ask_", "i", 40);
  const task = `iif(i % 10 = 0, ${id("old-", `i / ${10 * ASKS_PER_TASK}`, 8)}, null)`;
  const at = `(${Date.parse(ask.createdAt) - 1000 * count} + 1000 * i)`;
  records.exec("pragma synchronous = off; pragma cache_size = -500000; begin");
  records.exec(`${numbers(count)}
    insert into asks (id, version, agent_id, session_id, task, kind, status, withheld, created_at, expires_at, settled_at, urgency, size, record)
    select ${askId}, version, agent_id, ${id("ses_", `i / ${ASKS_PER_SESSION}`, 24)}, ${task}, kind, status, withheld, ${at}, null, ${at} + 1, urgency, size,
      replace(record, id, ${askId})
    from n cross join asks where id = '${ask.id}'`);
  records.exec(`${numbers(count)}
    insert into events (id, type, actor_id, subject, agent_id, task, event)
    select ${id("evt_", "2 * i + (type = 'ask.settled')", 28)}, type, actor_id, ${askId}, agent_id, ${task}, event
    from n cross join events where subject = '${ask.id}'`);
  records.exec(`${numbers(count / ASKS_PER_SESSION)}
    insert into sessions (id, version, agent_id, task, created_at, ended_at, record)
    select ${id("ses_", "i", 24)}, version, agent_id, null, ${at}, ${at} + 1, record
    from n cross join sessions where id = '${ask.session.id}'`);
  records.exec(`${numbers(count / ASKS_PER_TASK / 10)}
    insert into tasks (id, version, status, resumable, created_at, size, record)
    select ${id("old-", "i", 8)}, version, 'completed', 0, ${at}, size, record
    from n cross join tasks where id = '${ask.task}'`);
  records.exec("commit; pragma wal_checkpoint(truncate)");
}
