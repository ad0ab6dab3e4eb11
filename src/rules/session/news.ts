import type { AskOf } from "../../contract/ask.ts";
import type { NewsItem } from "../../contract/news.ts";
import type { Message } from "../../contract/session.ts";
import type { AskState } from "../ask/state.ts";
import { describeOutcome, inQuotes, nameOf, saidBy, summarize } from "../ask/summary.ts";
import { isObject } from "../is-object.ts";

export type NewsText = Omit<NewsItem, "seq">;

export function messageNews({ by, text, mentionedOn }: Message): NewsText {
  return mentionedOn === undefined
    ? { type: "message", text: `${nameOf(by)} says: ${saidBy(by, text)}` }
    : { type: "mention", text: `${nameOf(by)} mentioned you on ${mentionedOn}: ${saidBy(by, text)}` };
}

export function childQuestionNews({ id, agent, questions }: AskOf<"question">): NewsText {
  const lines = questions.map(({ id, question, options }) => {
    const choices = options.map((option) => `${inQuotes(option.id)} is ${inQuotes(option.label)}`).join(", ");
    return `Question ${inQuotes(id)}: ${inQuotes(question)}${choices && ` Options: ${choices}.`}`;
  });
  const lead = `The agent ${agent.name} (not a person), which you started, asks ${id}. Answer it if you know.`;
  return { type: "child_question", askId: id, text: [lead, ...lines].join("\n") };
}

function subjectOf({ id, content }: AskState): string {
  if (content.kind === "approval") return `On your call to ${inQuotes(content.tool.name)} (${id})`;
  const first = content.kind === "question" ? content.questions[0]?.question : undefined;
  return `On your question ${inQuotes(first?.slice(0, 200) ?? "")} (${id})`;
}

/** An outcome is news if nothing is sure to be waiting for it: an MCP call may have lost its caller. */
export function outcomeNews(ask: AskState): NewsText | null {
  const { content, internal, settlement } = ask;
  if (content.kind !== "question" && content.kind !== "approval") return null;
  const unattended = internal.askedVia === "mcp" || (content.kind === "question" && !content.blocking);
  if (!unattended || ask.delivery === "consumed" || settlement?.reason === "withdrawn") return null;
  const outcome =
    settlement?.status === "approved" && ask.revokedAt === undefined
      ? `${describeOutcome(ask)} Do not run it until Holdpoint's wait tool, given this id, tells you to.`
      : summarize(ask);
  const again = internal.returned || internal.pushed ? ", repeated in case it did not reach you" : "";
  return { type: "outcome", askId: ask.id, text: `${subjectOf(ask)}${again}: ${outcome}` };
}

/** Some hosts take a bare yes, with no room for the comment or the edit that came with it. */
export function remarkNews(ask: AskState): NewsText | null {
  const { content, settlement } = ask;
  const wanted = isObject(content.metadata) && content.metadata.remarksAsNews === true;
  const remarked = settlement?.comment !== undefined || settlement?.editedArguments !== undefined;
  if (!wanted || !remarked || settlement?.status !== "approved") return null;
  return { type: "outcome", askId: ask.id, text: `${subjectOf(ask)}: ${summarize(ask)}` };
}
