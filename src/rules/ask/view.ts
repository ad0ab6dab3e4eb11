import type { Answer, Ask, HeldAnswer, Outcome } from "../../contract/ask.ts";
import { type Actor, isAdmin, isAgent, isEntitled, reachesSession } from "../access.ts";
import { askUrl } from "../links.ts";
import { iso } from "../time.ts";
import { withoutContent } from "./redact.ts";
import { type AskRecord, type GivenAnswer, isInTaskRecord, isPending, statusOf } from "./state.ts";
import { labelsOf, summarize } from "./summary.ts";

/** With no actor, the view is one that anybody outside may be sent, such as a webhook's receiver. */
export interface Reader {
  actor: Actor | null;
  origin: string;
}

function seesWithheld(ask: AskRecord, actor: Actor | null): boolean {
  return actor !== null && (isAdmin(actor) || isAgent(actor, ask.agent.id));
}

export function mayRead(ask: AskRecord, actor: Actor): boolean {
  if (!reachesSession(actor, ask.session.id)) return false;
  if (ask.withheld) return seesWithheld(ask, actor);
  return isAgent(actor, ask.agent.id) || isEntitled(actor, ask.agent.id) || isInTaskRecord(ask);
}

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
  const { status, at, answers, editedArguments, ...rest } = ask.settlement;
  const edited = editedArguments !== undefined;
  const call =
    status === "approved" && ask.content.kind === "approval" && !ask.redacted
      ? { arguments: edited ? editedArguments : ask.content.tool.arguments, edited }
      : {};
  return { at: iso(at), ...rest, ...viewAnswers(ask, answers), ...call, summary: summarize(ask) };
}

function viewHeldAnswer(ask: AskRecord, actor: Actor | null): { heldAnswer?: HeldAnswer } {
  const held = ask.heldDecision;
  if (!held || !actor || !(isAdmin(actor) || actor.id === held.by.id)) return {};
  const { status, answers, comment } = held.resolution;
  const { state, by, via } = held;
  const said = { ...viewAnswers(ask, answers), ...(comment && { comment }) };
  return { heldAnswer: { state, at: iso(held.at), by, via, skipped: status === "skipped", ...said } };
}

function heldOf(ask: AskRecord): Ask["held"] {
  if (!isPending(ask)) return null;
  if (ask.withheld) return "ask";
  return ask.heldDecision?.state === "held" ? "answer" : null;
}

/** An ask as one reader may see it. Every door, list, error and notification goes through here. */
export function viewAsk(record: AskRecord, { actor, origin }: Reader): Ask {
  const ask =
    record.withheld && !seesWithheld(record, actor) ? withoutContent(record, "[held for review]") : record;
  const { content } = ask;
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
    held: heldOf(ask),
    ...viewHeldAnswer(ask, actor),
    redacted: ask.redacted,
    warnings: ask.warnings,
  };
  const address = { id: ask.id, url: askUrl(origin, ask.id) };
  if (content.kind !== "assist") return { ...address, ...content, ...shared };
  return { ...address, ...content, ...shared, work: ask.work ?? { branch: null, saved: null } };
}

/** The ask as it stood when it was created, for an event that is read after it has moved on. */
export function asCreated(ask: AskRecord): AskRecord {
  return isPending(ask) ? ask : { ...ask, version: 1, settlement: null, delivery: null, heldDecision: null };
}
