import type { Answer, Ask, Outcome } from "../../contract/ask.ts";
import type { Json } from "../../contract/values.ts";
import { isBlocking } from "./blocker.ts";
import { clip, isFollowUp, isGuestsView, nameOf } from "./headline.ts";
import { approversInWords, voteComments } from "./routing.ts";
import { fill, WORDS, type Words } from "./words.ts";

export type Tone = "good" | "info" | "warn" | "danger";

export interface Verdict {
  /** The ask's state in a word. */
  word: string;
  /** Who did what. */
  sentence: string;
  icon: Ask["kind"] | "check" | "cross" | "dash" | "clock";
  tone?: Tone;
}

/** Something that a person wrote or chose, beside what it answers. */
export interface Said {
  label: string;
  text: string;
}

export interface CardOutcome {
  at: string;
  /** "via Telegram". Null for the web, and when nobody acted. */
  via: string | null;
  said: Said[];
  /** The arguments that were approved in place of the agent's. */
  edited?: Json;
  /** Whether the agent has it. Null for a note, which needs no receipt, and once there is a result. */
  delivery: string | null;
  /** How the approved call went. `summary` is the agent's own text. */
  result: { ok: boolean; text: string; tone: Tone; summary: string | null } | null;
}

/** A guest is not told who else decided. */
const deciderOf = (by: Outcome["by"] | undefined, words: Words): string =>
  by ? nameOf(by, words) : words.someone;

type Ending = Pick<Ask, "status" | "kind" | "revokedAt"> & {
  outcome: Pick<Outcome, "by" | "edited" | "reason" | "askedBack" | "rule" | "standing" | "approvers"> | null;
};

export function verdictOf(ending: Ending, words = WORDS): Verdict {
  const { status, kind, outcome, revokedAt } = ending;
  const who = outcome?.approvers ? approversInWords(outcome.approvers, words) : deciderOf(outcome?.by, words);
  const verdict = (word: keyof Words, did: keyof Words, icon: Verdict["icon"], tone?: Tone): Verdict => ({
    word: words[word],
    sentence: fill(words[did] ?? words[word], { who }),
    icon,
    tone,
  });
  if (isFollowUp(ending) && status === "skipped") return verdict("followUp.done", "followUp.ended", "check");
  switch (status) {
    case "pending":
      return verdict("state.open", "verdict.pending", kind, "warn");
    case "answered":
      return verdict(
        "state.answered",
        kind === "secret" ? "verdict.provided" : "verdict.answered",
        "check",
        "good",
      );
    case "approved":
      if (revokedAt) return verdict("state.revoked", "verdict.revoked", "dash", "warn");
      if (outcome?.standing) return verdict("state.approved", "verdict.covered", "check", "good");
      return verdict(
        "state.approved",
        outcome?.edited ? "verdict.edited" : "verdict.approved",
        "check",
        "good",
      );
    case "acknowledged":
      return verdict("state.acknowledged", "verdict.acknowledged", "check", "good");
    case "rejected":
      return verdict(
        "state.rejected",
        outcome?.rule ? "verdict.denied" : "verdict.rejected",
        "cross",
        "danger",
      );
    case "cancelled":
      if (outcome?.askedBack) return verdict("said.askedBack", "askBack.asked", "question");
      return verdict("state.closed", `verdict.${outcome?.reason ?? "withdrawn"}`, "dash");
    default:
      return verdict("state.closed", `verdict.${status}`, status === "expired" ? "clock" : "dash");
  }
}

export function answerText({ skipped, labels = [], text }: Answer, words: Words): string {
  return skipped ? words["said.skipped"] : [labels.join(", "), text].filter(Boolean).join("\n");
}

/** Each question beside its answer, and whatever else the person wrote. */
export function saidIn(
  ask: Ask,
  reply: Pick<Outcome, "answers" | "text" | "message" | "comment" | "askedBack">,
  words = WORDS,
): Said[] {
  const answers = (ask.kind === "question" ? ask.questions : []).map(({ id, question }) => ({
    label: question,
    text: answerText(reply.answers?.[id] ?? {}, words),
  }));
  const rest = (["text", "message", "comment"] as const).map((name) => ({
    label: words[name === "message" && reply.askedBack ? "said.askedBack" : (`said.${name}` as const)],
    text: reply[name] ?? "",
  }));
  return [...answers, ...rest].filter(({ text }) => text);
}

/** The standing approval that the outcome used or made, or the rule that denied the call. */
function groundsOf({ grounds, standing, rule }: Outcome, words: Words): Said[] {
  const label = words[rule ? "said.rule" : standing ? "said.standing" : "said.remembered"];
  return grounds ? [{ label, text: [grounds, rule?.reason].filter(Boolean).join("\n") }] : [];
}

export function resultOf(ask: Ask, words = WORDS): CardOutcome["result"] {
  if (ask.kind !== "approval" || !ask.result) return null;
  const { ok, summary } = ask.result;
  const text = fill(words[ok ? "result.ok" : "result.failed"], { agent: ask.agent.name });
  return { ok, text, tone: ok ? "good" : "danger", summary };
}

function deliveryOf(ask: Ask): keyof Words {
  const { delivery, kind, status, task, revokedAt } = ask;
  if (revokedAt) return "delivery.revoked";
  const kept = task !== null && isBlocking(ask);
  if (delivery === "interrupted" && kept && status === "approved") return "delivery.claimable";
  const answered = task !== null && status === "answered" && (kind === "question" || kind === "assist");
  const inBrief = answered || (kept && status === "rejected");
  return delivery === "interrupted" && inBrief ? "delivery.kept" : `delivery.${delivery ?? "unconfirmed"}`;
}

const doorName = (door: string) =>
  door.length <= 3 ? door.toUpperCase() : door.charAt(0).toUpperCase() + door.slice(1);

export function outcomeOf(ask: Ask, words = WORDS): CardOutcome | null {
  const { outcome } = ask;
  if (!outcome) return null;
  const result = resultOf(ask, words);
  return {
    at: outcome.at,
    via:
      !isGuestsView(ask) && outcome.via && outcome.via !== "web"
        ? fill(words.via, { door: doorName(outcome.via) })
        : null,
    said: ask.redacted
      ? []
      : [...voteComments(ask, words), ...saidIn(ask, outcome, words), ...groundsOf(outcome, words)],
    edited: outcome.edited ? outcome.arguments : undefined,
    delivery:
      ask.kind === "note" || result || isGuestsView(ask)
        ? null
        : fill(words[deliveryOf(ask)], { agent: ask.agent.name }),
    result,
  };
}

/** Who decided what, in one line. */
export function outcomeLine(ask: Ask, words = WORDS): string {
  const said = saidIn(ask, { ...ask.outcome, comment: undefined }, words).map(({ text }) => text);
  return verdictOf(ask, words).sentence + (said.length > 0 ? `: ${clip(said.join("; "), 80)}` : "");
}

/** For someone whose decision arrived after the ask had closed. */
export function tooLate(ask: Ask, readerId: string, words = WORDS): string {
  const by = ask.outcome?.by ?? null;
  if (ask.status === "expired") return words["late.expired"];
  if (by?.id === readerId) return words["late.own"];
  const someone = (by && by.type !== "agent") || ask.status === "answered";
  return someone ? fill(words["late.other"], { who: deciderOf(by, words) }) : words["late.closed"];
}
