// What a guest may know of an ask. Each field is named, so that a new one stays hidden until it is added here.
import type { Author } from "../../contract/values.ts";
import type { GuestActor } from "../access.ts";
import type { AskContent, AskRecord, Settlement } from "./state.ts";

function shownContent({ content, route }: AskRecord): AskContent {
  const { guest, context, humanOnly, bindToSession } = content;
  const shared = { guest, context, humanOnly, bindToSession };
  if (content.kind === "approval") {
    // The route is hidden, so the guest cannot tell from it that a quorum forbids edits.
    const allowEdit = content.allowEdit && (route?.quorum ?? 1) === 1;
    return { ...shared, kind: "approval", tool: content.tool, allowEdit };
  }
  if (content.kind !== "question") throw new Error(`A guest is never asked for a ${content.kind}.`);
  const { questions, blocking, allowSkip } = content;
  return { ...shared, kind: "question", questions, blocking, allowSkip };
}

/** Of anyone else's decision, only what became of the ask: what they wrote was for the agent. */
function shownSettlement(settlement: Settlement, own: boolean): Settlement {
  const { status, at, digest, reason, editedArguments, by, via, answers, comment } = settlement;
  const shared = { status, at, digest, editedArguments };
  if (own) return { ...shared, by, via, answers, comment };
  return {
    ...shared,
    by: null,
    via: null,
    reason: reason && (reason === "withdrawn" ? reason : "by_member"),
  };
}

export function askForGuest(ask: AskRecord, guest: GuestActor): AskRecord {
  const isOwn = (by: Author | null) => by?.type === "guest" && by.id === guest.id;
  const { id, version, agent, createdAt, expiresAt, settlement, delivery, redacted, revokedAt } = ask;
  return {
    id,
    version,
    agent,
    session: { id: "", name: "", title: null },
    task: null,
    content: shownContent(ask),
    warnings: [],
    createdAt,
    expiresAt,
    settlement: settlement && shownSettlement(settlement, isOwn(settlement.by)),
    delivery,
    withheld: false,
    heldDecision: ask.heldDecision && isOwn(ask.heldDecision.by) ? ask.heldDecision : null,
    redacted,
    work: null,
    revokedAt,
    // A summary is often an error's message, which is for whoever runs the agent.
    result: ask.result && { ...ask.result, summary: null },
    votes: ask.votes?.filter(({ by }) => isOwn(by)),
  };
}
