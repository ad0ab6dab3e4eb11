import type { Question } from "../../contract/ask-request.ts";
import type { Json } from "../../contract/values.ts";
import type { GivenAnswer } from "../../rules/ask/state.ts";
import { describeAnswer } from "../../rules/ask/summary.ts";
import type { Section, Step } from "../../rules/card/sections.ts";
import { maskCredentials } from "../../rules/credentials/mask.ts";
import { isObject } from "../../rules/is-object.ts";
import { safeJson, safeText } from "../../rules/visible.ts";
import {
  bold,
  code,
  excerpt,
  folded,
  italic,
  joined,
  lines,
  paragraphs,
  plain,
  pre,
  type Span,
} from "./text.ts";

const CONTEXT_CHARS = 15_000;
const OPTIONS_CHARS = 9000;
const COMMANDS_SHOWN = 5;
const OUTPUT_CHARS = 600;
const PLACE_CHARS = 100;

const tailOf = (text: string): string =>
  text.length > OUTPUT_CHARS ? `…${text.slice(-OUTPUT_CHARS)}` : text;

/** An agent's words, fit to leave the server. */
export const shown = (text: string): string => safeText(maskCredentials(text));

export function questionOf(question: Step, listOptions: boolean): Span[] {
  const label = [question.position, shown(question.header ?? "")].filter(Boolean).join(" · ");
  const share = Math.floor(OPTIONS_CHARS / Math.max(question.options.length, 1));
  const described =
    listOptions || question.options.some((option) => option.description || option.recommended);
  const options = question.options.map((option, index) => [
    bold(`${index + 1}. ${shown(option.label)}`),
    plain(option.recommended ? " (recommended)" : ""),
    plain(option.description ? `: ${excerpt(shown(option.description), share)}` : ""),
  ]);
  return paragraphs(
    lines([italic(label)], [bold(shown(question.question))]),
    described ? lines(...options) : [],
  );
}

/** Each question beside its answer, in about `room` characters. */
export function answersOf(
  questions: Question[],
  answers: (GivenAnswer | null | undefined)[],
  room: number,
): Span[] {
  const share = Math.floor(room / questions.length / 2);
  return paragraphs(
    ...questions.map((question, index) => {
      const answer = answers[index];
      const said = answer ? excerpt(shown(describeAnswer(question, answer)), share) : "";
      const number = questions.length > 1 ? `${index + 1}. ` : "";
      return lines([bold(number + excerpt(shown(question.question), share))], [plain(said)]);
    }),
  );
}

/** Space around one line would be missed, whereas the lines of a file are expected to have some. */
function showsPlainly(value: Json): value is string {
  if (typeof value !== "string" || value.trim() === "" || value !== safeText(value)) return false;
  return value.includes("\n") || value === value.trim();
}

/** A string is shown as it is where that hides nothing. Anything else is JSON, and says so. */
function argumentOf(name: string, value: Json): Span[] {
  const literal = showsPlainly(value);
  const label = /^[\w.-]+$/.test(name) ? name : safeJson(name);
  return lines(
    [bold(literal ? `${label}:` : `${label} (JSON):`)],
    [pre(literal ? value : safeJson(value, 1))],
  );
}

/** The whole call, with nothing masked and nothing left out. */
function callOf(given: Json): Span[] {
  const named = isObject(given) ? Object.entries(given) : [];
  // Telegram drops the styles after the hundredth, and with them the edges of each value.
  const parts = named.length > 0 && named.length <= 40 ? named : [["arguments", given] as const];
  return paragraphs(...parts.map(([name, value]) => argumentOf(name, value)));
}

function sectionOf(section: Section): Span[] {
  switch (section.type) {
    case "markdown": {
      const text = shown(section.text).trim();
      const rest = text.length > CONTEXT_CHARS ? [italic("This is an excerpt. The rest is on the web.")] : [];
      return lines([plain(excerpt(text, CONTEXT_CHARS))], rest);
    }
    case "heading":
      return [bold(section.before), code(safeText(section.name)), bold(section.after)];
    case "quote":
      return lines([italic(section.label)], [plain(shown(section.text))]);
    case "workplace":
      return joined(
        " · ",
        section.parts.map(({ label, text }) => [plain(`${label} `), code(excerpt(shown(text), PLACE_CHARS))]),
      );
    case "folded":
      return lines([italic(section.label)], [folded(tailOf(shown(section.text)))]);
    case "call":
      return callOf(section.arguments);
    case "tried": {
      const { label, result, command } = section;
      const tail = tailOf(shown(section.output));
      return lines(
        [plain(`${label} (${result}):`)],
        [pre(`$ ${excerpt(shown(command), OUTPUT_CHARS)}\n${tail}`.trim())],
      );
    }
    case "work":
      return section.branch ? [plain(`${section.branchLabel}: `), code(shown(section.branch))] : [];
  }
}

/** Of the commands that an agent tried, only the last few are shown. */
export function sectionsText(sections: Section[]): Span[] {
  const tried = sections.filter(({ type }) => type === "tried");
  const omitted = tried.slice(0, -COMMANDS_SHOWN);
  return paragraphs(
    ...sections.map((section) => {
      if (section === omitted[0])
        return [italic(`The last ${COMMANDS_SHOWN} of the ${tried.length} commands that it tried:`)];
      return omitted.includes(section) ? [] : sectionOf(section);
    }),
  );
}
