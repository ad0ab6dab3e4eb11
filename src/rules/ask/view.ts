import type { Answer, Ask, HeldAnswer, Outcome } from "../../contract/ask.ts";
import { type Actor, type Caller, isAdmin } from "../access.ts";
import { accessOf, audienceOfAsk, mayRead } from "../audience.ts";
import { allowedActions } from "../authority.ts";
import { askUrl, guestUrl } from "../links.ts";
import { labelOf } from "../policy/offers.ts";
import { ruleTitle } from "../policy/sentence.ts";
import { agentReaderOf } from "../task/comments.ts";
import { iso } from "../time.ts";
import { askForGuest } from "./guest-view.ts";
import { askForReader, withoutContent } from "./redact.ts";
import { nextEscalationAt } from "./routing.ts";
import {
  type AskRecord,
  type AskState,
  type GivenAnswer,
  isAnswerHeld,
  isPending,
  statusOf,
} from "./state.ts";
import { labelsOf, summarize } from "./summary.ts";

/** With no actor, the view is one that anybody outside may be sent, such as a webhook's receiver. */
export type Reader = Caller | { actor: Actor | null; origin: string };

function viewAnswers(
  { content }: AskRecord,
  given: GivenAnswer[] | undefined,
): { answers?: Record<string, Answer> } {
  if (content.kind !== "question" || !given) return {};
  const entries = content.questions.map((question, index) => {
    const answer = given[index] ?? {};
    return [question.id, answer.selected ? { ...answer, labels: labelsOf(question, answer) } : answer];
  });
  return { answers: Object.fromEntries(entries) };
}

function viewOutcome(ask: AskRecord): Outcome | null {
  if (ask.settlement === null) return null;
  const { status, at, answers, editedArguments, coveredBy, remembered, ...rest } = ask.settlement;
  const edited = editedArguments !== undefined;
  const call =
    status === "approved" && ask.content.kind === "approval" && !ask.redacted
      ? { arguments: edited ? editedArguments : ask.content.tool.arguments, edited }
      : {};
  const standing = {
    ...(rest.rule && { grounds: ruleTitle(rest.rule) }),
    ...(coveredBy && { standing: coveredBy[0]?.id, grounds: coveredBy.map(({ label }) => label).join("; ") }),
    ...(remembered && { remembered: remembered.id, grounds: labelOf(remembered.coverage) }),
  };
  return {
    at: iso(at),
    ...rest,
    ...standing,
    ...viewAnswers(ask, answers),
    ...call,
    summary: summarize(ask),
  };
}

function viewHeldAnswer(ask: AskRecord, actor: Actor | null): { heldAnswer?: HeldAnswer } {
  const held = ask.heldDecision;
  if (!held || !actor || !(isAdmin(actor) || actor.id === held.by.id)) return {};
  const { status, answers, text, comment } = held.resolution;
  const { state, by, via } = held;
  const said = { ...viewAnswers(ask, answers), ...(text && { text }), ...(comment && { comment }) };
  return { heldAnswer: { state, at: iso(held.at), by, via, skipped: status === "skipped", ...said } };
}

function viewRoute(ask: AskRecord): Pick<Ask, "route" | "votes"> {
  const votes = (ask.votes ?? []).map(({ by, at, via, comment = null }) => ({
    by,
    at: iso(at),
    via,
    comment,
  }));
  // A guest is shown their own vote, and no route.
  if (!ask.route) return ask.votes ? { votes } : {};
  const { escalated: _escalated, former: _former, ...route } = ask.route;
  const escalatesAt = iso(isPending(ask) ? nextEscalationAt(ask) : null);
  return { route: { ...route, escalatesAt }, ...(ask.content.kind === "approval" && { votes }) };
}

/** What a delayed decision says. Never a secret. */
export function viewUndone(ask: AskState): Ask["undone"] {
  if (!ask.internal.delayed) return undefined;
  const { answers, text, comment, editedArguments } = ask.internal.delayed.resolution;
  return { ...viewAnswers(ask, answers), text, comment, arguments: editedArguments };
}

function heldOf(ask: AskRecord): Ask["held"] {
  if (!isPending(ask)) return null;
  if (ask.withheld) return "ask";
  return isAnswerHeld(ask) ? "answer" : null;
}

function shownTo(ask: AskRecord, reader: Reader): AskRecord {
  const { actor } = reader;
  if (actor?.type === "guest") return askForGuest(ask, actor);
  if (ask.withheld && !(actor && mayRead(ask, actor))) return withoutContent(ask, "[held for review]");
  return askForReader(ask, "via" in reader ? agentReaderOf(reader) : null);
}

/** An ask as one reader may see it. Every door, list, error and notification goes through here. */
export function viewAsk(record: AskRecord, reader: Reader): Ask {
  const { actor, origin } = reader;
  const ask = shownTo(record, reader);
  const { conversation: _conversation, ...said } = ask.content;
  // Anyone may read a task's record, and a person's prompts are no part of it.
  const content = actor && accessOf(actor, audienceOfAsk(ask)) === "reader" ? said : ask.content;
  const shared = {
    version: ask.version,
    status: statusOf(ask),
    agent: ask.agent,
    session: ask.session,
    task: ask.task,
    createdAt: iso(ask.createdAt),
    expiresAt: iso(ask.expiresAt),
    delivery: ask.delivery,
    outcome: viewOutcome(ask),
    held: heldOf(record),
    ...viewHeldAnswer(ask, actor),
    ...("via" in reader && actor?.type !== "agent" && { actions: allowedActions(record, reader) }),
    ...(ask.revokedAt !== undefined && { revokedAt: iso(ask.revokedAt) }),
    ...(ask.undoable &&
      actor?.type === "member" && { undoable: { ...ask.undoable, until: iso(ask.undoable.until) } }),
    ...(ask.result && { result: { ...ask.result, at: iso(ask.result.at) } }),
    ...viewRoute(ask),
    ...(ask.follows && { follows: ask.follows.id, askedBack: ask.follows.askedBack }),
    redacted: ask.redacted,
    warnings: ask.warnings,
  };
  const address = { id: ask.id, url: actor?.type === "guest" ? guestUrl(origin) : askUrl(origin, ask.id) };
  if (content.kind === "approval")
    return { ...address, ...content, ...shared, offers: isPending(ask) ? (ask.offers ?? []) : [] };
  if (content.kind !== "assist") return { ...address, ...content, ...shared };
  return { ...address, ...content, ...shared, work: ask.work ?? { branch: null, saved: null } };
}

/** The ask as it stood when it was created, for an event that is read after it has moved on. */
export function asCreated(ask: AskRecord): AskRecord {
  if (isPending(ask)) return ask;
  return {
    ...ask,
    version: 1,
    settlement: null,
    delivery: null,
    heldDecision: null,
    revokedAt: undefined,
    result: undefined,
    votes: undefined,
  };
}
