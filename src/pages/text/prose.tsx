import { raw } from "hono/html";
import type { Ask } from "../../contract/ask.ts";
import { compactJson, readableJson, spelledOut, splitAtCode } from "../../rules/card/exact.ts";
import { headlineOf } from "../../rules/card/headline.ts";
import { WORDS } from "../../rules/card/words.ts";
import { useBudget } from "../web.ts";
import { escapeText, inCodeBlock, revealed } from "./code.ts";
import { costOfMarkdown, plainOpening, renderMarkdown } from "./markdown.ts";

/** Text as it was written. This and the components below spend the page's budget. */
export const Plain = ({ text }: { text: string }) => <>{raw(useBudget().fit(text, escapeText))}</>;

export function Markdown({ text }: { text: string }) {
  const html = useBudget().layOut(costOfMarkdown(text), () => renderMarkdown(text));
  if (html !== null) return <div class="prose">{raw(html)}</div>;
  return (
    <p class="prose written" dir="auto">
      <Plain text={text} />
    </p>
  );
}

export const Code = ({ text, kind }: { text: string; kind?: "command" }) => (
  <>{raw(inCodeBlock(useBudget().fit(text, revealed), kind))}</>
);

/** JSON text, or a part of one. */
export const JsonText = ({ text }: { text: string }) => (
  <>{raw(inCodeBlock(useBudget().fit(text, (piece) => escapeText(spelledOut(piece)))))}</>
);

/** Indented, if there is room for that. */
export function useIndentedJson(value: unknown): string | null {
  return useBudget().layOut(compactJson(value).length, () => inCodeBlock(escapeText(readableJson(value))));
}

export function JsonBlock({ value }: { value: unknown }) {
  const html = useIndentedJson(value);
  return html === null ? <JsonText text={compactJson(value)} /> : raw(html);
}

/** A name or a value in which every character counts. */
export const Exact = ({ text }: { text: string }) => <code>{raw(useBudget().fit(text, revealed))}</code>;

const withCode = (text: string) =>
  splitAtCode(text)
    .map((part, index) => (index % 2 ? `<code>${revealed(part)}</code>` : escapeText(part)))
    .join("");

/** Text as it was written, except that `backticks` make code. */
export function Written({ text }: { text: string }) {
  const budget = useBudget();
  const html = text.includes("`") ? budget.layOut(text.length, () => withCode(text)) : null;
  return <span class="written">{raw(html ?? budget.fit(text, escapeText))}</span>;
}

/** What an ask is about, for a list. */
export const Headline = ({ ask }: { ask: Ask }) => <Written text={headlineOf(ask, WORDS, plainOpening)} />;
