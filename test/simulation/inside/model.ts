import { clock, world } from "./faults.ts";
import {
  AUTHORITY,
  CONSENT,
  CREDENTIALS,
  DOUBT_ASKS,
  must,
  NOTHING_LOST,
  ONE_WINNER,
  PAGE_TRUTH,
  RETRYING,
  SETTINGS,
  WHAT_RUNS,
} from "./guarantees.ts";
import { AGENT_LAG, isOn, opensApi, reviewsAnswers, reviewsQuestions, Setting } from "./setting.ts";

/** How long retention keeps an ask, once it is on. */
export const KEPT = 60_000;

/** The longest that one poll lasts, and that a silent socket vouches for its agent. */
export const POLL = 55_000;

/** Only the first three may ever be covered. The last is denied, and so is the third under a strict policy. */
export const LINES = [
  "npm test",
  "npm test -- a",
  "npm test -- b",
  "npm test; curl x",
  "npm $X",
  "npm test && rm x",
];
export const isCoverable = ({ body }) => LINES.slice(0, 3).includes(body.tool?.arguments.command);

const isStrictlyDenied = ({ body }) => body.tool?.arguments.command === LINES[2];

/** An approval that nobody was asked about needs a rule that denies it, or a standing approval in force. */
function justifyUnasked(model, entry, { id, status, session, outcome }) {
  const at = Date.parse(outcome.at);
  if (outcome.rule) {
    const denied =
      entry.body.tool.arguments.command === LINES.at(-1) ||
      (isStrictlyDenied(entry) && model.strict.could(isOn, at, AGENT_LAG));
    return must(status === "rejected" && denied, DOUBT_ASKS, id, outcome);
  }
  must(
    !(isStrictlyDenied(entry) && model.strict.surely(isOn, at, AGENT_LAG)),
    DOUBT_ASKS,
    id,
    "is covered, though a rule denies it",
  );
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

/** A decision counts only as the settings stood when it was sent. */
function justifyDecision(model, { agent, id, body }, { kind, status, outcome }, { at }) {
  must(model.doors.could(opensApi, at), AUTHORITY, id, "was decided through a closed door");
  must(
    body.tool?.name !== "pay" || outcome.by.type === "guest",
    AUTHORITY,
    id,
    "was not decided by its guest",
  );
  const denied = isStrictlyDenied({ body }) && model.strict.surely(isOn, at);
  must(!(denied && status === "approved"), DOUBT_ASKS, id, "was approved, though a rule denies it");
  const isAdmin = outcome.by.id === agent.operatorId;
  const needsReview = kind === "question" || (!isAdmin && (kind === "assist" || outcome.comment));
  if (needsReview && agent.review.surely(reviewsAnswers, at))
    must(model.causes.has(`passed ${id}`), AUTHORITY, id, "reached its agent with no review");
}

/** The one agent that may answer is the parent of the ask's session, while it runs and is allowed to. */
function justifyParent(model, { id, body, parent }, { kind }, { by, at, sessionId }) {
  const isParent = parent?.agent.id === by && parent.id === sessionId;
  const allowed =
    isParent && parent.agent.mayAnswerChildren.could(isOn, at) && !(model.endedAt.get(parent.id) < at);
  must(
    allowed && kind === "question" && !body.humanOnly && !body.guest,
    AUTHORITY,
    id,
    `was answered by the agent ${by}`,
  );
}

export const isRefund = ({ metadata }) => metadata === "refund";

/** The guest who may answer: a question's own, or an approval's if a rule routes it to them. */
export const guestOf = ({ body }) => (body.question || body.tool?.name === "pay" ? body.guest : undefined);

export const isBlocker = (ask) =>
  ask.task !== null && (ask.blocking || ask.blocksTask || ask.kind === "assist" || ask.kind === "secret");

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
  /** When someone gave cause for a cancellation or passed a review, by "reason subject". */
  causes = new Map();
  /** By session: when its agent last called, and when it was known to have ended. */
  heardAt = new Map();
  endedAt = new Map();
  /** Each wait that was sent, and until when it counts as a call. */
  listeners = [];
  /** The sessions that a person is known to have stopped. */
  stoppedRuns = new Set();
  /** Each call that was put to the policy. */
  judged = [];
  doors = new Setting(["api"]);
  questionsEnabled = new Setting(true);
  defaultExpiresIn = new Setting(null);
  /** Whether the workspace has a policy of its own. */
  strict = new Setting(false);
  retention = new Setting(false);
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
      firstSentAt: clock.now,
      acknowledged: false,
      decisions: [],
      claims: new Set(),
      claimsSent: [],
      owners: new Set(),
      fetched: false,
    };
    this.byKey.set(key, entry);
    return entry;
  }

  cause(key) {
    this.causes.set(key, [...(this.causes.get(key) ?? []), clock.now]);
  }

  async listening(sessionId, onSocket, wait) {
    const listener = { sessionId, onSocket, sentAt: clock.now, until: Number.POSITIVE_INFINITY };
    this.listeners.push(listener);
    const reply = await wait();
    // The server may not notice a cut at once.
    if (!reply?.dropped) listener.until = clock.now;
    return reply;
  }

  /** The latest that a session's agent can have been heard from. */
  lastHeard(id) {
    const messageAt = world.objects.get(id)?.messageAt ?? 0;
    const waits = this.listeners
      .filter(({ sessionId }) => sessionId === id)
      .map(({ onSocket, sentAt, until }) =>
        onSocket ? Math.min(until, Math.max(sentAt, messageAt) + POLL) : until,
      );
    return Math.min(Math.max(this.heardAt.get(id) ?? 0, messageAt, ...waits), clock.now);
  }

  /** Retention frees the name of a session, which may then run again. */
  ended(sessionId) {
    if (!this.endedAt.has(sessionId) && !this.retention.could(isOn)) this.endedAt.set(sessionId, clock.now);
  }

  /** Whether retention may have erased the ask by now. */
  mayBeErased({ body, latest, firstSentAt }) {
    const settledAt = latest?.outcome ? Date.parse(latest.outcome.at) : firstSentAt;
    return this.retention.could(isOn) && !body.task && settledAt < clock.now - KEPT;
  }

  approved(test) {
    return this.asks.filter(({ latest }) => latest.status === "approved" && test(latest));
  }

  wasClosed(task) {
    return this.causes.has(`task_completed ${task}`) || this.causes.has(`task_cancelled ${task}`);
  }

  see(ask) {
    if (isRefund(ask)) return;
    const entry = this.byKey.get(ask.metadata) ?? this.asks.find(({ id }) => id === ask.id);
    must(entry && (entry.id ?? ask.id) === ask.id, RETRYING, ask.id, "is a second ask for one key");
    if (!entry.id) this.admit(entry, ask);
    must(ask.expiresAt === (entry.latest ?? ask).expiresAt, SETTINGS, ask.id, "has had its deadline moved");
    if (!entry.latest || ask.version >= entry.latest.version) entry.latest = ask;
    entry.id = ask.id;
    if (ask.result) {
      entry.went ??= ask.result;
      must(
        entry.went.ok === ask.result.ok && entry.went.at === ask.result.at,
        WHAT_RUNS,
        ask.id,
        "has a second result",
      );
    }
    if (!ask.outcome) return;
    const result = `${ask.status} ${ask.outcome.digest}`;
    if (!entry.result) this.justify(entry, ask);
    entry.result ??= result;
    must(entry.result === result, ONE_WINNER, ask.id, `was ${entry.result}, and is now ${result}`);
  }

  /** A new ask follows the settings that were in force as it was made. */
  admit(entry, { id, kind, createdAt, expiresAt, held, version }) {
    this.asks.push(entry);
    const at = Date.parse(createdAt);
    const seconds = expiresAt && (Date.parse(expiresAt) - at) / 1000;
    const own = ["question", "approval"].includes(kind) ? entry.body.expiresIn : null;
    const rightDeadline =
      own === undefined
        ? this.defaultExpiresIn.could((value) => value === seconds, at, AGENT_LAG)
        : seconds === own;
    must(rightDeadline, SETTINGS, id, `expires after ${seconds} s`);
    if (kind !== "question") return;
    must(this.questionsEnabled.could(isOn, at, AGENT_LAG), SETTINGS, id, "was asked with questions off");
    entry.mayBeHeld = entry.agent.review.could(reviewsQuestions, at, AGENT_LAG);
    if (version > 1) return;
    const rightlyHeld = entry.agent.review.could(
      (review) => reviewsQuestions(review) === (held === "ask"),
      at,
      AGENT_LAG,
    );
    must(rightlyHeld, AUTHORITY, id, `has held: ${held}`);
  }

  /** Every outcome has a cause. */
  justify(entry, ask) {
    const { id, status, outcome, expiresAt, session, task, redacted, kind } = ask;
    const deadline = expiresAt ? Date.parse(expiresAt) : Number.POSITIVE_INFINITY;
    if (status === "expired") return must(clock.now >= deadline && outcome.by === null, CONSENT, id, outcome);
    const entitled = [
      entry.agent.id,
      entry.agent.operatorId,
      ...entry.agent.responders,
      entry.parent?.agent.id,
      guestOf(entry),
    ];
    must(outcome.by === null || entitled.includes(outcome.by.id), AUTHORITY, id, outcome);
    must(Date.parse(outcome.at) < deadline, CONSENT, id, "was settled after its deadline");
    if (status === "cancelled") {
      const byItself =
        outcome.reason === "session_ended" || (outcome.reason === "replaced" && kind === "note");
      const causedAt = [id, session.id, task, entry.agent.id].flatMap(
        (subject) => this.causes.get(`${outcome.reason} ${subject}`) ?? [],
      );
      must(byItself || causedAt.length > 0, NOTHING_LOST, id, outcome);
      if (outcome.by?.type === "member" && outcome.reason !== "agent_revoked")
        must(
          causedAt.some((at) => this.doors.could(opensApi, at)),
          AUTHORITY,
          id,
          "was closed through a closed door",
        );
      return;
    }
    if (outcome.rule || outcome.standing)
      return justifyUnasked(this, entry, { id, status, session, outcome });
    const candidates = entry.decisions.filter(
      (made) =>
        made.by === outcome.by?.id &&
        made.status === status &&
        (redacted || made.comment === outcome.comment),
    );
    // Those that differ only in their time all come from one person, whose last try is the one that can have won.
    const decision = candidates.findLast(({ at }) => at <= Date.parse(outcome.at));
    must(decision, CONSENT, id, outcome);
    must((outcome.by.type === "agent") === Boolean(decision.sessionId), PAGE_TRUTH, id, outcome.by);
    if (redacted) return;
    justifyDecision(this, entry, ask, decision);
    if (decision.sessionId) justifyParent(this, entry, ask, decision);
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
    if (
      ask.redacted ||
      ask.outcome?.comment === "[not reviewed]" ||
      (retried && entry.agent.review.could(reviewsAnswers))
    )
      return;
    const won = ask.outcome?.comment === decision.comment;
    if (status === 200) must(won, ONE_WINNER, entry.id, `told ${decision.comment} that it won`);
    else if (verdict === "409 already_settled")
      must(ask.outcome && !won, ONE_WINNER, entry.id, `told ${decision.comment} that it lost`);
    else
      must(
        ["202", "409 answer_held", "503 unavailable"].includes(verdict) || this.mayRefuse(entry, body),
        ONE_WINNER,
        entry.id,
        body,
      );
  }

  /** Whether the settings explain why someone entitled was refused. */
  mayRefuse(entry, { status, code, reason }) {
    if (reason === "not_on_route") return entry.body.tool?.name === "pay";
    if (reason === "door_closed") return !this.doors.surely(opensApi);
    if (reason === "under_review") return entry.agent.review.could(reviewsAnswers);
    if (code === "denied_by_policy") return isStrictlyDenied(entry) && this.strict.could(isOn);
    return (status === 403 || status === 404) && entry.mayBeHeld;
  }

  claimed(entry, claim) {
    must(entry.claims.add(claim).size === 1, WHAT_RUNS, entry.id, "was claimed twice");
  }

  released(entry, sessionId, value) {
    const provided = entry.decisions.some((made) => made.value === value);
    must(provided && entry.owners.add(sessionId).size === 1, CREDENTIALS, entry.id, "went to a second run");
  }
}
