import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { call } from "./http.mjs";

export const QUESTION = { question: "Ship it?", options: ["Yes", "No"] };
export const YES = { action: "answer", answers: { q1: { selected: ["o1"] } } };

const keyed = () => ({ "idempotency-key": randomUUID() });

/** An agent's socket to one session, as a function that sends a message and gives the body of its reply. */
async function openSocket({ url, key }, session) {
  const headers = { authorization: `Bearer ${key}` };
  const socket = new WebSocket(`${url}/v1/socket?session=${session}`, { headers, perMessageDeflate: false });
  const replies = new Map();
  let lastId = 0;
  socket.on("message", (data) => {
    const { id, status, body } = JSON.parse(data);
    if (status < 300) replies.get(id).resolve(body);
    else replies.get(id).reject(new Error(`The socket replied ${data}`));
    replies.delete(id);
  });
  socket.on("close", (code) => {
    for (const { reject } of replies.values()) reject(new Error(`The socket closed with ${code}.`));
  });
  await once(socket, "open");
  return (message) => {
    replies.set(++lastId, Promise.withResolvers());
    socket.send(JSON.stringify({ ...message, id: lastId }));
    return replies.get(lastId).promise;
  };
}

const overHttp = ({ url, key }) => ({
  ask: (session) =>
    call(url, "POST", "/v1/asks", { token: key, body: { ...QUESTION, session }, headers: keyed() }),
  wait: (_session, id) => call(url, "GET", `/v1/asks/${id}?wait=55`, { token: key }),
});

/** Each session's socket is opened once, and kept. */
export function overSocket(server) {
  const sockets = new Map();
  const send = async (session, message) => {
    if (!sockets.has(session)) sockets.set(session, openSocket(server, session));
    return (await sockets.get(session))(message);
  };
  return {
    ask: (session) => send(session, { type: "ask", key: randomUUID(), ask: QUESTION }),
    wait: (session, askId) => send(session, { type: "wait", askId }),
  };
}

/** Holdpoint as it ships: keys and tokens checked, idempotency keys sent, and records kept. */
export function holdpoint(server, connect = overHttp) {
  const { url, token } = server;
  const agent = connect(server);
  const records = server.records();
  const recorded = (type) =>
    records.prepare("select count(*) as count from events where type = ?").get(type).count;
  const sent = { "ask.created": recorded("ask.created"), "ask.settled": recorded("ask.settled") };
  return {
    async ask(session) {
      const { id } = await agent.ask(session);
      sent["ask.created"]++;
      return id;
    },
    async wait(session, id) {
      return (await agent.wait(session, id)).outcome?.answers.q1.labels[0];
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
