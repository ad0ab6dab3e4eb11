import type { Answer, Ask, CancelReason, Outcome } from "../../contract/ask.ts";
import type { Author } from "../../contract/values.ts";
import { clip } from "../text/prose.tsx";
import type { Tone } from "../ui/badge.tsx";
import type { IconName } from "../ui/icon.tsx";
import { commandOf } from "./call.tsx";

export const KIND_NAMES = {
  question: "Question",
  approval: "Approval",
  assist: "Assist",
  secret: "Secret",
  note: "Note",
} as const;

export function nameOf(author: Author | null): string {
  if (!author) return "Holdpoint";
  return author.type === "agent" ? `${author.name} (an agent)` : author.name;
}

/** What an ask is about, in one line. */
export function headlineOf(ask: Ask): string {
  if (ask.redacted) return `A redacted ${ask.kind}`;
  switch (ask.kind) {
    case "question": {
      const others = ask.questions.length - 1;
      return clip(ask.questions[0]?.question ?? "") + (others > 0 ? ` (and ${others} more)` : "");
    }
    case "approval": {
      const command = commandOf(ask.tool.arguments);
      return clip(command ? `${ask.tool.name}: ${command}` : ask.tool.name);
    }
    case "assist":
      return clip(ask.needs);
    case "secret":
      return clip(ask.name);
    case "note":
      return clip(ask.text);
  }
}

const REASONS: Record<CancelReason, (who: string) => string> = {
  withdrawn: () => "The agent withdrew it",
  by_member: (who) => `${who} called it off`,
  steered: (who) => `${who} sent a different instruction`,
  replaced: () => "A newer note replaced it",
  session_ended: () => "Its session ended",
  task_completed: () => "Its task was completed",
  task_cancelled: () => "Its task was cancelled",
  agent_revoked: () => "Its agent was revoked",
  review_refused: () => "An admin refused it in review",
  restored: () => "The server was restored from a backup",
};

export interface Verdict {
  /** The ask's state in a word. */
  word: string;
  /** Who did what. */
  sentence: string;
  icon: IconName;
  tone?: Tone;
}

type Ending = Pick<Ask, "status" | "kind"> & { outcome: Pick<Outcome, "by" | "edited" | "reason"> | null };

export function verdictOf({ status, kind, outcome }: Ending): Verdict {
  const who = nameOf(outcome?.by ?? null);
  const yes = (word: string, did: string): Verdict => ({
    word,
    sentence: `${who} ${did}`,
    icon: "check",
    tone: "good",
  });
  const closed = (sentence: string, icon: IconName = "dash"): Verdict => ({ word: "Closed", sentence, icon });
  switch (status) {
    case "pending":
      return { word: "Open", sentence: "Waiting for a person", icon: kind, tone: "warn" };
    case "answered":
      return yes("Answered", kind === "secret" ? "provided it" : "answered");
    case "approved":
      return yes("Approved", outcome?.edited ? "edited and approved" : "approved");
    case "acknowledged":
      return yes("Acknowledged", "acknowledged");
    case "rejected":
      return { word: "Rejected", sentence: `${who} rejected`, icon: "cross", tone: "danger" };
    case "skipped":
      return closed(`${who} skipped it`);
    case "expired":
      return closed("Expired with no answer", "clock");
    case "cancelled":
      return closed(REASONS[outcome?.reason ?? "withdrawn"](who));
  }
}

export function answerText({ skipped, labels = [], text }: Answer): string {
  return skipped ? "Skipped" : [labels.join(", "), text].filter(Boolean).join("\n");
}

/** Who decided what, in one line. */
export function outcomeLine(ask: Ask): string {
  const { answers = {}, text, message } = ask.outcome ?? {};
  const said = Object.values(answers).map(answerText).join("; ") || text || message;
  return verdictOf(ask).sentence + (said ? `: ${clip(said, 80)}` : "");
}

/** For someone whose decision arrived after the ask had closed. */
export function tooLate(ask: Ask, memberId: string): string {
  const by = ask.outcome?.by;
  if (ask.status === "expired") return "Sorry, this expired before your reply arrived, so it was not sent.";
  if (by?.id === memberId) return "You had already settled this, so nothing changed.";
  if (by?.type === "member" || ask.status === "answered")
    return `${nameOf(by ?? null)} got there first, so your reply was not sent.`;
  return "This closed before your reply arrived, so it was not sent.";
}

/** A session's title, or else its name. One that the server made up is cut to what tells it from the others. */
export function sessionLabel({ title, name }: Ask["session"]): string {
  return title ?? name.replace(/^(?:ask|run)-([a-z2-7]{6})[a-z2-7]{10,14}$/, "Run $1");
}
