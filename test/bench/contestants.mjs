import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "./http.mjs";

export const QUESTION = { question: "Ship it?", options: ["Yes", "No"] };
export const YES = { action: "answer", answers: { q1: { selected: ["o1"] } } };

/** Holdpoint as it ships: keys and tokens checked, idempotency keys sent, and records kept. */
export function holdpoint(server) {
  const { url, key, token } = server;
  const records = server.records();
  const keyed = () => ({ "idempotency-key": randomUUID() });
  const recorded = (type) =>
    records.prepare("select count(*) as count from events where type = ?").get(type).count;
  const sent = { "ask.created": recorded("ask.created"), "ask.settled": recorded("ask.settled") };
  return {
    async ask(session) {
      const body = { ...QUESTION, session };
      const { id } = await call(url, "POST", "/v1/asks", { token: key, body, headers: keyed() });
      sent["ask.created"]++;
      return id;
    },
    async wait(_session, id) {
      return (await call(url, "GET", `/v1/asks/${id}?wait=55`, { token: key })).outcome?.answers.q1.labels[0];
    },
    async answer(_session, id) {
      await call(url, "POST", `/v1/asks/${id}/answer`, { token, body: YES, headers: keyed() });
      sent["ask.settled"]++;
    },
    /** Resolves when D1 holds every ask and answer so far. */
    async drained() {
      const deadline = Date.now() + 120_000;
      while (Object.entries(sent).some(([type, count]) => recorded(type) < count)) {
        if (Date.now() > deadline) throw new Error("The outboxes did not drain.");
        await sleep(10);
      }
    },
  };
}

/** The floor and Workflows, which speak the same three routes. */
export function peer({ url }) {
  return {
    ask: async (session) => (await call(url, "POST", `/ask/${session}`, { body: QUESTION })).id,
    wait: async (session, id) => (await call(url, "GET", `/wait/${session}/${id}`)).answer,
    answer: (session, id) => call(url, "POST", `/answer/${session}/${id}`, { body: { answer: "Yes" } }),
    drained: async () => {},
  };
}

/** Ask, wait, answer, wake. Returns the milliseconds from sending the answer to the waiter having it. */
export async function cycle(contestant, session, beforeAnswering) {
  const id = await contestant.ask(session);
  const woken = contestant.wait(session, id).then((answer) => ({ answer, at: performance.now() }));
  await beforeAnswering?.();
  const answeredAt = performance.now();
  const [{ answer, at }] = await Promise.all([woken, contestant.answer(session, id)]);
  if (answer !== "Yes") throw new Error(`The waiter woke with ${answer}.`);
  return at - answeredAt;
}
