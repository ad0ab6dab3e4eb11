export const among = (list, number) => list[number % list.length];
export const recent = (list, number, test = () => true) => among(list.filter(test).slice(-4), number);
const isOpen = ({ result }) => !result;
/** Mostly an ask that is thought to be open, and sometimes a stale one. */
const target = ({ model }, { a, c }) => (c % 5 > 0 && recent(model.asks, a, isOpen)) || recent(model.asks, a);
export const onAsk = (operation) => (run, choice) =>
  target(run, choice) && operation(run, target(run, choice), choice);
export const onSession = (operation) => (run, choice) =>
  run.model.sessions.length > 0 && operation(run, recent(run.model.sessions, choice.a), choice);

/** Four slots for sessions, the last with no task. Three in four are the unreviewed agent's. */
export function slot(run, number) {
  const index = number % 4;
  run.names[index] ??= run.fresh("run");
  run.tasks[index >> 1] ??= run.fresh("task");
  return {
    index,
    agent: run.agents[Number(index === 1)],
    name: run.names[index],
    task: index === 3 ? undefined : run.tasks[index >> 1],
  };
}

export function follow(run, { index, agent }, { status, body }) {
  if (["session_ended", "session_exists", "task_closed", "invalid"].includes(body.code))
    run.names[index] = null;
  if (body.code === "task_closed") run.tasks[index >> 1] = null;
  const id = status < 300 && (body.session?.id ?? body.id);
  if (id && !run.model.sessions.some((known) => known.id === id))
    run.model.sessions.push({ id, agent, task: body.task, inherited: body.resume?.asks ?? [] });
}
