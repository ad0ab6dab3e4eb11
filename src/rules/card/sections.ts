import type { Ask, AskOf } from "../../contract/ask.ts";
import type { Question } from "../../contract/ask-request.ts";
import type { Json } from "../../contract/values.ts";
import { isFollowUp, nameOf } from "./headline.ts";
import type { Tone } from "./outcome.ts";
import { fill, type Words } from "./words.ts";

/** A part of what was asked. An agent's text is whole and raw in it: whoever draws it escapes it. */
export type Section =
  | { type: "markdown"; text: string }
  /** `name` goes between the two, in a type in which every character can be told. */
  | { type: "heading"; before: string; name: string; after: string }
  /** What the agent says of itself, to be set apart from what Holdpoint checked. */
  | { type: "quote"; label: string; text: string }
  /** Where a coding agent works: its repository, branch and machine, as far as it says. */
  | { type: "workplace"; parts: { label: string; text: string }[] }
  /** Background, which is folded away where that can be done. */
  | { type: "folded"; label: string; text: string }
  | { type: "call"; arguments: Json }
  | { type: "tried"; label: string; result: string; tone: Tone; command: string; output: string }
  | { type: "work"; text: string; tone?: Tone; branchLabel: string; branch: string | null };

export interface Step extends Question {
  /** "Question 2 of 3". Null if it is the only one. */
  position: string | null;
  /** A person's own words can be the whole answer. */
  takesText: boolean;
  skippable: boolean;
  /** Skipping it is **Done**: it lets a coding agent's turn end. */
  endsTurn: boolean;
}

/** Output is read, not approved, so its colours and carriage returns are only noise. */
export function withoutTerminalCodes(output: string): string {
  return output
    .replace(/(?!\s)\p{Cc}\[[\d;?]*[a-z]/giu, "")
    .replace(/\r\n?/g, "\n")
    .trimEnd();
}

function heading(template: string, name = ""): Section {
  const [before = "", after = ""] = template.split("{name}");
  return { type: "heading", before, name, after };
}

function assistSections({ needs, unblocks, tried, work }: AskOf<"assist">, words: Words): Section[] {
  const { saved, branch } = work;
  return [
    heading(words["assist.heading"]),
    { type: "quote", label: words["assist.needs"], text: needs },
    { type: "quote", label: words["assist.unblocks"], text: unblocks },
    ...tried.map(
      ({ command, exitCode, output }): Section => ({
        type: "tried",
        label: words["assist.tried"],
        result: fill(words["assist.exitCode"], { code: exitCode }),
        tone: exitCode === 0 ? "good" : "danger",
        command,
        output: withoutTerminalCodes(output),
      }),
    ),
    {
      type: "work",
      text: words[saved === null ? "work.unknown" : saved ? "work.saved" : "work.lost"],
      tone: saved === null ? undefined : saved ? "good" : "danger",
      branchLabel: words["work.branch"],
      branch,
    },
  ];
}

function requestSections(ask: Ask, words: Words): Section[] {
  switch (ask.kind) {
    case "approval":
      return [
        heading(words["approval.heading"], ask.tool.name),
        ...(ask.tool.title
          ? [{ type: "quote" as const, label: words["approval.title"], text: ask.tool.title }]
          : []),
        { type: "call", arguments: ask.tool.arguments },
      ];
    case "assist":
      return assistSections(ask, words);
    case "secret":
      return [
        heading(words["secret.heading"], ask.name),
        { type: "quote", label: words["secret.needs"], text: ask.needs },
      ];
    case "note":
      return [{ type: "markdown", text: ask.text }];
    case "question":
      return [];
    default:
      return [heading(words["headline.unknown"])];
  }
}

function workplaceSections({ workplace = {} }: Ask, words: Words): Section[] {
  const shown = [workplace.repository ? "repository" : "folder", "branch", "machine"] as const;
  const parts = shown.flatMap((name) => {
    const text = workplace[name];
    return text ? { label: words[`workplace.${name}`], text } : [];
  });
  return parts.length > 0 ? [{ type: "workplace", parts }] : [];
}

/** The agent's explanation comes next: as the context, or as a coding agent's last message. */
function askedBackSections({ askedBack }: Ask, words: Words): Section[] {
  if (!askedBack) return [];
  const label = fill(words["askBack.asked"], { who: nameOf(askedBack.by, words) });
  return [{ type: "quote", label, text: askedBack.text }];
}

export function sectionsOf(ask: Ask, words: Words): Section[] {
  const context: Section[] = ask.context ? [{ type: "markdown", text: ask.context }] : [];
  const { lastPrompt, lastMessage } = ask.conversation ?? {};
  const aside = (type: "folded" | "quote", label: keyof Words, text: string | undefined): Section[] =>
    text && text !== ask.context?.trim() ? [{ type, label: words[label], text }] : [];
  // The last message is what a follow-up replies to.
  const message: Section[] =
    isFollowUp(ask) && lastMessage
      ? [{ type: "markdown", text: lastMessage }]
      : aside(ask.askedBack ? "quote" : "folded", "conversation.lastMessage", lastMessage);
  return [
    ...workplaceSections(ask, words),
    ...aside("folded", "conversation.lastPrompt", lastPrompt),
    ...askedBackSections(ask, words),
    ...message,
    ...context,
    ...requestSections(ask, words),
  ];
}

export function stepsOf(ask: Ask, words: Words): Step[] {
  const questions = ask.kind === "question" ? ask.questions : [];
  const count = questions.length;
  return questions.map((question, index) => ({
    ...question,
    position: count > 1 ? fill(words["step.position"], { number: index + 1, count }) : null,
    takesText: question.type === "text" || question.allowOther,
    skippable: ask.actions?.includes("skip") ?? false,
    endsTurn: isFollowUp(ask),
  }));
}
