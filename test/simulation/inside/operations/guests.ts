import { clock } from "../faults.ts";
import { AUTHORITY, must } from "../guarantees.ts";
import { guestOf } from "../model.ts";
import { decisionOn, sendAsk } from "./asks.ts";
import { among, follow, recent, slot } from "./choosing.ts";

const GUESTS = ["gil", "gus"];
/** What a guest is never shown: a member, a task, a session, or an ask's metadata. */
const INSIDE = /mem_|Ada|Ben|task-|ses_|run-|key-/;

export const payRule = { tool: "pay", verdict: "ask", route: { to: ["guest"] } };

const bodies = [
  { question: "Which size?", allowSkip: true },
  { question: "Which size?", allowSkip: true, blocking: false },
  { kind: "approval", tool: { name: "pay", arguments: { cents: 500 } } },
  // No rule routes this one to its guest.
  { kind: "approval", tool: { name: "deploy", arguments: {} } },
];

/** A link for a guest of this agent. The last one is used again while it works, or with `keep` even after. */
async function linkFor(run, agent, id, keep) {
  const known = run.guestLinks.findLast((link) => link.agent === agent && link.id === id);
  if (known && (keep || (clock.now < known.expiresAt && !known.key.revoked))) return known;
  if (!agent.guestKey) {
    const { status, body } = await run.call(null, run.ada, "POST", `/agents/${agent.id}/guest-keys`);
    if (status === 201) agent.guestKey ??= { id: body.credential.id, name: "shop", token: body.key };
  }
  const key = agent.guestKey;
  const reply = key && (await run.call(null, key, "POST", "/guest-links", { guest: id, expiresIn: 100 }));
  if (reply?.status !== 201) return null;
  const link = {
    isGuest: true,
    agent,
    id,
    name: id,
    key,
    token: reply.body.token,
    expiresAt: clock.now + 100_000,
  };
  run.guestLinks.push(link);
  return link;
}

/** A guest's request. They learn something of an ask only by a link that is in force, and nothing from inside. */
async function asGuest(run, name, link, ...request) {
  const inForce = clock.now < link.expiresAt && !link.key.revoked && !link.agent.revoked;
  const reply = await run.call(name, link, ...request);
  must(inForce || [401, 503].includes(reply.status), AUTHORITY, link.id, `used a dead link: ${reply.status}`);
  must(!INSIDE.test(reply.text), AUTHORITY, reply.body.id ?? link.id, reply.text);
  return reply;
}

const isFor = (link, entry) => entry?.agent === link.agent && guestOf(entry) === link.id;

export const guestOperations = {
  async askGuest(run, { a, b, c }) {
    const [place, key] = [slot(run, a), run.fresh("key")];
    const body = {
      ...among(bodies, b),
      guest: among(GUESTS, c),
      task: place.task,
      session: place.name,
      metadata: key,
    };
    follow(run, place, await sendAsk(run, "askGuest", run.model.intend(key, place.agent, body)));
  },

  /** Mostly by the guest whom it names, and sometimes by another, or by their namesake at the other agent. */
  async answerAsGuest(run, { a, b, c }) {
    const entry = recent(run.model.asks, a, ({ body, result }) => body.guest && (!result || c % 7 === 0));
    if (!entry) return;
    const [agent, id] =
      c % 4 ? [entry.agent, entry.body.guest] : [among(run.agents, b), among(GUESTS, b >> 1)];
    const link = await linkFor(run, agent, id, c % 3 === 0);
    if (!link) return;
    const { sent, made } = decisionOn(entry, run.fresh("say"), b);
    if (isFor(link, entry)) entry.decisions.push({ ...made, by: id });
    const reply = await asGuest(
      run,
      "answerAsGuest",
      link,
      "POST",
      `/asks/${entry.id}/answer`,
      sent,
      sent.comment,
    );
    if (!isFor(link, entry))
      must([401, 404, 503].includes(reply.status), AUTHORITY, entry.id, `gave ${id} ${reply.status}`);
    else if (reply.status !== 401) run.model.decided(entry, sent, reply);
  },

  async listAsGuest(run, { a }) {
    const link = recent(run.guestLinks, a);
    const reply = link && (await asGuest(run, "listAsGuest", link, "GET", "/asks"));
    // An ask whose reply never reached its agent is not known by its id.
    for (const entry of run.model.asks.filter(({ id }) => reply?.text.includes(id)))
      must(isFor(link, entry), AUTHORITY, entry.id, `was listed for ${link.id}`);
  },

  async revokeGuestKey(run, { a }) {
    const { agent, key } = recent(run.guestLinks, a) ?? {};
    if (!key) return;
    if (agent.guestKey === key) agent.guestKey = null;
    const { status } = await run.call(
      "revokeGuestKey",
      run.ada,
      "DELETE",
      `/agents/${agent.id}/guest-keys/${key.id}`,
    );
    key.revoked ||= status === 200;
  },
};
