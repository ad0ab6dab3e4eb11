import type { CancelReason } from "../../contract/ask.ts";
import type { Question } from "../../contract/ask-request.ts";
import { compactJson } from "../../contract/compact-json.ts";
import type { Author, Json } from "../../contract/values.ts";
import type { AskRecord, GivenAnswer, Settlement } from "./state.ts";

export function nameOf(author: Author | null): string {
  if (author === null) return "Someone";
  // A guest may have chosen their own name, so it must not pass for a member's.
  if (author.type === "guest") return `The guest ${inQuotes(author.name)}`;
  return author.type === "agent" ? `The agent ${author.name} (not a person)` : author.name;
}

export function labelsOf(question: Question, answer: GivenAnswer): string[] {
  return (answer.selected ?? []).map(
    (id) => question.options.find((option) => option.id === id)?.label ?? id,
  );
}

/** An agent's or a guest's words inside a line. In quotes and escaped, they cannot start a line of their own. */
export function inQuotes(text: string): string {
  return JSON.stringify(text).replace(/[\u0085\u2028\u2029]/g, " ");
}

/** JSON on one line, with the same value: it leaves these line breaks as they are. */
const onOneLine = (value: Json): string =>
  compactJson(value).replace(
    /[\u0085\u2028\u2029]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** A guest or another agent could otherwise write a line such as "Ada says: …". */
export const saidBy = (by: Author | null, text: string): string =>
  by && by.type !== "member" ? inQuotes(text) : text;

const commentFrom = (by: Author | null, text: string): string =>
  `Comment from ${nameOf(by)}: ${saidBy(by, text)}`;

export function describeAnswer(question: Question, answer: GivenAnswer): string {
  if (answer.skipped) return "Skipped: nobody decided this one.";
  const chosen = question.options
    .filter((option) => answer.selected?.includes(option.id))
    .map((option) => {
      const twin = question.options.some((other) => other !== option && other.label === option.label);
      return twin
        ? `${inQuotes(option.label)} (${inQuotes(option.description ?? option.id)})`
        : inQuotes(option.label);
    });
  if (chosen.length === 0) return answer.text ?? "";
  return answer.text ? `${chosen.join(", ")}, with the remark: ${answer.text}` : chosen.join(", ");
}

const cancellations: Record<CancelReason, (who: string) => string> = {
  withdrawn: () => "The agent withdrew this ask.",
  by_member: (who) => `${who} called this ask off.`,
  steered: (who) => `${who} sent the agent a different instruction instead.`,
  replaced: () => "A newer note replaced this one.",
  session_ended: () => "The session ended while this ask was open.",
  task_completed: () => "The task was completed while this ask was open.",
  task_cancelled: () => "The task was cancelled while this ask was open.",
  agent_revoked: () => "The agent was revoked while this ask was open.",
  review_refused: () => "An admin refused this question in review.",
  restored: () => "The server was restored from a backup in which this ask was open.",
};

interface Ending {
  content: Pick<AskRecord["content"], "kind">;
  settlement: Pick<
    Settlement,
    "status" | "by" | "reason" | "editedArguments" | "rule" | "coveredBy" | "askedBack" | "approvers"
  > | null;
}

/** One sentence on how an ask ended, with nothing that anyone wrote. */
export function describeOutcome({ settlement, content }: Ending): string {
  if (settlement === null) return "This ask is still open.";
  const who = settlement.approvers?.map(nameOf).join(" and ") ?? nameOf(settlement.by);
  if (settlement.askedBack) return `${who} asked the agent to explain first.`;
  switch (settlement.status) {
    case "answered":
      return content.kind === "secret" ? `${who} provided the secret.` : `${who} answered.`;
    case "approved":
      if (settlement.coveredBy) return `A standing approval by ${who} covers the call.`;
      return `${who} ${settlement.editedArguments === undefined ? "approved the call" : "edited the call and approved it"}.`;
    case "rejected":
      return settlement.rule ? "The operator's policy forbids the call." : `${who} rejected the call.`;
    case "skipped":
      return `${who} skipped this ask.`;
    case "acknowledged":
      return `${who} acknowledged the note.`;
    case "expired":
      return "This ask expired: the deadline passed with no answer.";
    case "cancelled":
      return cancellations[settlement.reason ?? "withdrawn"](who);
  }
}

function details({ content, redacted, revokedAt }: AskRecord, settlement: Settlement): string[] {
  const { status, by, answers, text, message, editedArguments } = settlement;
  if (status === "skipped" || status === "expired" || status === "cancelled") {
    const caution = content.kind === "approval" ? "Do not run the call." : "Do not take this as a yes.";
    if (settlement.askedBack) {
      const next = "Answer that first: then ask again, with your explanation as the context or description.";
      return [`Nobody decided. ${caution}`, `They ask: ${message}`, next];
    }
    return [`Nobody decided. ${caution}`, ...(message ? [`Follow this message instead: ${message}`] : [])];
  }
  if (revokedAt !== undefined) return ["The approval was then revoked. Do not run the call."];
  if (redacted) return ["Its content has since been redacted."];
  if (status === "rejected") {
    const reason = settlement.rule?.reason;
    return ["It must not run. Do not send the same call again.", ...(reason ? [`Reason: ${reason}`] : [])];
  }
  if (editedArguments !== undefined) {
    return [
      `These arguments replace the original ones, which must not be retried: ${onOneLine(editedArguments)}`,
    ];
  }
  if (content.kind === "secret") {
    return [
      `Its value is never shown to you. It is released to one run, as the environment variable ${content.name}.`,
    ];
  }
  if (content.kind === "question" && answers) {
    return content.questions.map((question, index) => {
      const answer = answers[index] ?? {};
      const said = describeAnswer(question, { ...answer, text: answer.text && saidBy(by, answer.text) });
      return `Question: ${question.question}\nAnswer: ${said}`;
    });
  }
  return text ? [`Answer: ${text}`] : [];
}

/** The outcome as plain text for a model. */
export function summarize(ask: AskRecord): string {
  const { settlement } = ask;
  if (settlement === null) return describeOutcome(ask);
  const { by, comment } = settlement;
  const last = comment ? [by && by.type !== "member" ? commentFrom(by, comment) : `Comment: ${comment}`] : [];
  const earlier = (ask.votes ?? []).flatMap((vote) =>
    vote.comment && vote.comment !== comment ? commentFrom(vote.by, vote.comment) : [],
  );
  return [describeOutcome(ask), ...details(ask, settlement), ...earlier, ...last].join("\n\n");
}
