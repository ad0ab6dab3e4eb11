import { clock } from "./faults.ts";

/** `about` is the id whose requests are shown with the violation. */
export function must(holds, guarantee, about, detail) {
  if (holds) return;
  const shown = typeof detail === "string" ? detail : JSON.stringify(detail);
  throw Object.assign(new Error(`${guarantee}: violated by ${about} ${shown?.slice(0, 1500)}`), { about });
}

const CONSENT = "Silence is never consent";
const ONE_WINNER = "One answer wins, and everyone is told the truth";
export const AUTHORITY = "Only the right people decide";
const WHAT_RUNS = "What was approved is what runs";
export const DOUBT_ASKS = "Doubt asks";

/** Only the first three may ever be covered, and only the last is denied. */
export const LINES = [
  "npm test",
  "npm test -- a",
  "npm test -- b",
  "npm test; curl x",
  "npm $X",
  "npm test && rm x",
];
export const isCoverable = ({ body }) => LINES.slice(0, 3).includes(body.tool?.arguments.command);

/** An approval that nobody was asked about needs a rule that denies it, or a standing approval in force. */
function justifyUnasked(model, entry, { id, status, session, outcome }) {
  if (outcome.rule)
    return must(
      status === "rejected" && entry.body.tool.arguments.command === LINES.at(-1),
      DOUBT_ASKS,
      id,
      outcome,
    );
  const at = Date.parse(outcome.at);
  // The clock moves between steps, so what was acknowledged at an earlier time had already happened.
  const stopped = [outcome.standing, `${outcome.by.id} ${entry.agent.id}`].some(
    (key) => model.stoppedAt.get(key) < at,
  );
  const inForce = model.remembered.some(
    (made) =>
      made.by === outcome.by.id &&
      made.agent === entry.agent &&
      (made.for === "session" ? made.sessionId === session.id : at < made.at + made.for * 1000),
  );
  must(status === "approved" && isCoverable(entry) && inForce && !stopped, DOUBT_ASKS, id, outcome);
}

export const isBlocker = (ask) =>
  ask.task !== null && (ask.blocking || ask.kind === "assist" || ask.kind === "secret");

/**
 * What the clients did and were told. Requests overlap and may fail either way, so it predicts no
 * single result: it holds every reply to what some order of those requests could have produced.
 */
export class Model {
  /** What is known of each ask, by the key that it carries in its metadata. */
  byKey = new Map();
  /** The asks that a reply has shown, oldest first. */
  asks = [];
  sessions = [];
  /** Each start that passed a gate, with the blockers that had been acknowledged before it. */
  passages = [];
  /** The reasons for cancelling that someone has given cause for, as "reason subject". */
  causes = new Set();
  /** Each attempt to make a standing approval. */
  remembered = [];
  /** When a standing approval was revoked, by its id, or a member lost an agent, by "member agent". */
  stoppedAt = new Map();
  /** The routed asks, which operations/routes.ts checks apart from the rest. */
  refunds = [];
  leftFinanceAt = new Map();

  intend(key, agent, body) {
    const entry = {
      key,
      agent,
      body,
      id: null,
      acknowledged: false,
      decisions: [],
      claims: new Set(),
      owners: new Set(),
      fetched: false,
    };
    this.byKey.set(key, entry);
    return entry;
  }

  approved(test) {
    return this.asks.filter(({ latest }) => latest.status === "approved" && test(latest));
  }

  wasClosed(task) {
    return this.causes.has(`task_completed ${task}`) || this.causes.has(`task_cancelled ${task}`);
  }

  see(ask) {
    if (ask.route) return;
    const entry = this.byKey.get(ask.metadata) ?? this.asks.find(({ id }) => id === ask.id);
    must(entry && (entry.id ?? ask.id) === ask.id, "Retrying is safe", ask.id, "is a second ask for one key");
    if (!entry.id) this.asks.push(entry);
    if (!entry.latest || ask.version >= entry.latest.version) entry.latest = ask;
    entry.id = ask.id;
    if (!ask.outcome) return;
    const result = `${ask.status} ${ask.outcome.digest}`;
    if (!entry.result) this.justify(entry, ask);
    entry.result ??= result;
    must(entry.result === result, ONE_WINNER, ask.id, `was ${entry.result}, and is now ${result}`);
  }

  /** Every outcome has a cause. */
  justify(entry, { id, status, outcome, expiresAt, session, task, redacted, kind }) {
    const deadline = expiresAt ? Date.parse(expiresAt) : Number.POSITIVE_INFINITY;
    if (status === "expired") return must(clock.now >= deadline && outcome.by === null, CONSENT, id, outcome);
    const entitled = [entry.agent.id, entry.agent.operatorId, ...entry.agent.responders];
    must(outcome.by === null || entitled.includes(outcome.by.id), AUTHORITY, id, outcome);
    must(Date.parse(outcome.at) < deadline, CONSENT, id, "was settled after its deadline");
    if (status === "cancelled") {
      const byItself =
        outcome.reason === "session_ended" || (outcome.reason === "replaced" && kind === "note");
      const caused = [id, session.id, task, entry.agent.id].some((subject) =>
        this.causes.has(`${outcome.reason} ${subject}`),
      );
      return must(byItself || caused, "Nothing acknowledged is lost", id, outcome);
    }
    if (outcome.rule || outcome.standing)
      return justifyUnasked(this, entry, { id, status, session, outcome });
    const decision = entry.decisions.find(
      (made) =>
        made.by === outcome.by?.id &&
        made.status === status &&
        (redacted || made.comment === outcome.comment),
    );
    must(decision, CONSENT, id, outcome);
    if (redacted) return;
    if (status === "approved")
      must(
        JSON.stringify(outcome.arguments) === JSON.stringify(decision.arguments ?? entry.body.tool.arguments),
        WHAT_RUNS,
        id,
        outcome,
      );
    if (decision.text)
      must((outcome.text ?? outcome.answers.q1.text) === decision.text, ONE_WINNER, id, outcome);
  }

  /** A 200 means that this decision won, and a 409 that it did not. */
  decided(entry, decision, { status, verdict, body, retried }) {
    const ask = body.ask ?? body;
    // The replay of a held answer gives the ask as it is now, whoever has settled it since.
    if (ask.redacted || (retried && entry.agent.review !== "none")) return;
    const won = ask.outcome?.comment === decision.comment;
    if (status === 200) must(won, ONE_WINNER, entry.id, `told ${decision.comment} that it won`);
    else if (verdict === "409 already_settled")
      must(ask.outcome && !won, ONE_WINNER, entry.id, `told ${decision.comment} that it lost`);
    else must(["202", "409 answer_held", "503 unavailable"].includes(verdict), ONE_WINNER, entry.id, body);
  }

  claimed(entry, claim) {
    must(entry.claims.add(claim).size === 1, WHAT_RUNS, entry.id, "was claimed twice");
  }

  released(entry, sessionId, value) {
    const provided = entry.decisions.some((made) => made.value === value);
    must(
      provided && entry.owners.add(sessionId).size === 1,
      "Credentials stay out of prompts",
      entry.id,
      "went to a second run",
    );
  }
}
