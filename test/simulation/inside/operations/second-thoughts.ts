import { clock } from "../faults.ts";
import { must, NOTHING_LOST, WHAT_RUNS } from "../guarantees.ts";
import { isRefund } from "../model.ts";
import { decisionOn } from "./asks.ts";
import { among, onAsk, recent } from "./choosing.ts";

export const secondThoughts = {
  answerWithUndo: onAsk(async (run, entry, { b, c }) => {
    const { sent, made } = decisionOn(entry, run.fresh("say"), b);
    const decision = { ...made, by: run.ada.id, undoSeconds: among([5, 30], c) };
    entry.decisions.push(decision);
    const body = { ...sent, undoSeconds: decision.undoSeconds };
    const reply = await run.call(
      "answerWithUndo",
      run.ada,
      "POST",
      `/asks/${entry.id}/answer`,
      body,
      sent.comment,
    );
    // A replay shows the ask as it is now, when what waits may be another decision.
    if (reply.status === 202 && reply.body.undoable && !reply.retried) decision.delayedAt = clock.now;
  }),

  /** What is undone is struck from the model, so an outcome that came from it would have no cause. */
  async undo(run, { a }) {
    const entry = recent(run.model.asks, a, ({ decisions }) => decisions.some(({ delayedAt }) => delayedAt));
    if (!entry) return;
    const earlier = entry.decisions.filter(({ delayedAt }) => delayedAt < clock.now);
    entry.undoTried = true;
    const { status } = await run.call("undo", run.ada, "POST", `/asks/${entry.id}/undo`);
    if (status === 200) entry.decisions = entry.decisions.filter((made) => !earlier.includes(made));
  },

  /** The two are sent together, in either order. */
  async revokeAgainstClaim(run, { a, b }) {
    const entry = recent(
      run.model.approved(({ delivery }) => delivery !== "consumed"),
      a,
    );
    if (!entry) return;
    const receipt = { digest: entry.latest.outcome.digest, claim: run.fresh("claim") };
    entry.claimsSent.push(receipt.claim);
    const revoke = async () => {
      const { status } = await run.call("revokeApproval", run.ben, "POST", `/asks/${entry.id}/revoke`);
      if (status === 200) entry.stopped = true;
    };
    const claim = async () => {
      const { status } = await run.call(
        "consume",
        entry.agent,
        "POST",
        `/asks/${entry.id}/consumed`,
        receipt,
      );
      if (status === 200) run.model.claimed(entry, receipt.claim);
    };
    const { stopped } = entry;
    entry.stopped = false;
    await Promise.all((b % 2 ? [revoke, claim] : [claim, revoke]).map((send) => send()));
    must(!(entry.stopped && entry.claims.has(receipt.claim)), WHAT_RUNS, entry.id, "was revoked and claimed");
    entry.stopped ||= stopped;
  },
};

/** A person's stop drops an approval that can still be undone. A blocker outlives the run, so it stays open. */
const wasStopped = (model, { blocksTask, session }, { status, delayedAt, undoSeconds }) =>
  blocksTask &&
  status === "approved" &&
  model.causes
    .get(`stopped ${session.id}`)
    ?.some((at) => at >= delayedAt && at <= delayedAt + undoSeconds * 1000);

/** Once all is quiet, a decision that nobody undid has taken effect, unless the ask was closed first. */
export function checkSecondThoughts({ model }, { asks }) {
  for (const ask of asks.filter((ask) => !isRefund(ask))) {
    const { id, status, delivery, revokedAt } = ask;
    const { decisions, undoTried } = model.asks.find((entry) => entry.id === id);
    must(!(revokedAt && delivery === "consumed"), WHAT_RUNS, id, "is revoked and claimed");
    const owed = !undoTried && decisions.some((made) => made.delayedAt && !wasStopped(model, ask, made));
    must(!owed || !["pending", "expired"].includes(status), NOTHING_LOST, id, "lost a decision");
  }
}
