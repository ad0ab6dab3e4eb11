import { raw } from "hono/html";
import type { Ask } from "../../contract/ask.ts";
import { splitAtCode } from "../../rules/card/exact.ts";
import { headlineOf } from "../../rules/card/headline.ts";
import { WORDS } from "../../rules/card/words.ts";
import { codeBlock, revealed } from "./code.ts";
import { plainOpening, renderMarkdown } from "./markdown.ts";

export const Markdown = ({ text }: { text: string }) => <div class="prose">{raw(renderMarkdown(text))}</div>;

export const Code = ({ text, kind }: { text: string; kind?: "command" }) => <>{raw(codeBlock(text, kind))}</>;

/** A name or a value in which every character counts. */
export const Exact = ({ text }: { text: string }) => <code>{raw(revealed(text))}</code>;

/** Text as it was written, except that `backticks` make code. */
export function Written({ text }: { text: string }) {
  const parts = splitAtCode(text);
  return (
    <span class="written">{parts.map((part, index) => (index % 2 ? <Exact text={part} /> : part))}</span>
  );
}

/** What an ask is about, for a list. */
export const Headline = ({ ask }: { ask: Ask }) => <Written text={headlineOf(ask, WORDS, plainOpening)} />;
