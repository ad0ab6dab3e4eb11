import { readTimeline } from "../../../../src/actions/feed.ts";
import { sessionIdOf } from "../../../../src/rules/ids.ts";
import { within } from "../../../../src/storage/timing.ts";
import { AUTHORITY, must, STRANDED } from "../guarantees.ts";
import { isOn } from "../setting.ts";
import { AgentSocket } from "../socket.ts";
import { recent, slot } from "./choosing.ts";

/** Real time, for a close or a reply that is already on its way. */
const ARRIVES_IN = 30_000;

/** Sockets have a key of their own, so that revoking it leaves the agent HTTP. */
async function keyOf(run, agent) {
  if (agent.socketKey) return agent.socketKey;
  const { status, body } = await run.call(null, run.ada, "POST", `/agents/${agent.id}/keys`);
  if (status === 201) agent.socketKey ??= { id: body.credential.id, secret: body.key, agent, sockets: [] };
  return agent.socketKey;
}

async function mustBeClosed({ sockets, id }) {
  for (const { connection } of sockets)
    must(
      !connection || (await within(ARRIVES_IN, connection.closed, null)),
      AUTHORITY,
      id,
      "is revoked, and has a socket",
    );
}

const onSocket = (operation) => (run, choice) => {
  const entry = recent([...run.sockets], choice.a);
  return entry && operation(run, ...entry);
};

export const socketOperations = {
  /** From here on, this session's asks, waits and receipts go over a socket. */
  async openSocket(run, { a }) {
    const { agent, name } = slot(run, a);
    const key = await keyOf(run, agent);
    const id = sessionIdOf(agent.id, name);
    if (!key || run.sockets.has(id)) return;
    const socket = new AgentSocket(run, key, name);
    run.sockets.set(id, socket);
    key.sockets.push(socket);
    run.socketKeys.add(key);
    await socket.open();
  },

  cutSocket: onSocket((_run, _id, socket) => socket.connection?.cut()),

  /** Waits for the next page of the session's events. It outlasts its step, and is sent again if it is cut. */
  followEvents: onSocket((run, id, socket) => {
    socket.feed ??= { id, after: 0, seqs: [], waiting: null };
    const { feed } = socket;
    async function follow() {
      const message = { type: "events", after: feed.after, peek: true };
      const reply = await run.model.listening(id, true, () => socket.exchange(message));
      if (reply?.status === 503) return scheduler.wait(5).then(follow);
      feed.waiting = null;
      if (reply?.status !== 200) return;
      feed.after = reply.body.after;
      feed.seqs.push(...reply.body.items.filter(isForAll).map(({ seq }) => seq));
    }
    feed.waiting ??= follow();
  }),

  async revokeKey(run, { a }) {
    const { agent } = slot(run, a);
    const key = agent.socketKey;
    if (!key) return;
    [agent.socketKey, key.revoking] = [null, true];
    for (const [id, socket] of run.sockets) if (socket.key === key) run.sockets.delete(id);
    const { status } = await run.call("revokeKey", run.ada, "DELETE", `/agents/${agent.id}/keys/${key.id}`);
    key.revoked = status === 200;
    if (key.revoked && !run.disturbed) await mustBeClosed(key);
  },
};

/** Whether an ask was created, or a child asked, can depend on the reader and on review. */
const isForAll = ({ type }) => type !== "ask.created" && type !== "child.asked";

/** No revoked key has a socket, and however a feed was cut, it has each event once. */
export async function checkSockets(run, { owner, sessions }) {
  for (const key of run.socketKeys) if (key.revoked || key.agent.revoked) await mustBeClosed(key);
  // Retention takes events out of a feed.
  if (run.model.retention.could(isOn)) return;
  for (const { feed } of [...run.socketKeys].flatMap(({ sockets }) => sockets)) {
    if (!sessions.some(({ id }) => id === feed?.id)) continue;
    const { items, after } = await readTimeline(owner, feed.id, {
      after: 0,
      limit: 200,
      wait: 0,
      peek: true,
    });
    if (feed.waiting && feed.after < after)
      must(
        (await within(ARRIVES_IN, feed.waiting, false)) !== false,
        STRANDED,
        feed.id,
        "never woke its feed",
      );
    const expected = items.filter((item) => item.seq <= feed.after && isForAll(item)).map(({ seq }) => seq);
    must(feed.seqs.filter((seq) => seq <= after).join() === expected.join(), STRANDED, feed.id, {
      feed: feed.seqs,
      expected,
    });
  }
}
