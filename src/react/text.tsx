// An agent's text. It only ever becomes text nodes, and links to other sites.
import type { ReactNode } from "react";
import { markInvisible, splitAtCode } from "../rules/card/exact.ts";
import { memo } from "./react.ts";

/** Every second part goes through `draw`. */
const alternating = (parts: string[], draw: (part: string, key: number) => ReactNode) =>
  parts.map((part, index) => (index % 2 ? draw(part, index) : part));

// NUL is itself invisible, so none is left in the text to be taken for a separator.
const revealed = (text: string) =>
  alternating(markInvisible(text, (name) => `\0${name}\0`).split("\0"), (name, key) => (
    <mark key={key}>{name}</mark>
  ));

/** A name or a value in which every character counts. */
export const Exact = ({ text }: { text: string }) => <code dir="ltr">{revealed(text)}</code>;

export const Code = ({ text }: { text: string }) => (
  <pre>
    <Exact text={text} />
  </pre>
);

/** Text as it was written, except that `backticks` make code. */
export const Written = ({ text }: { text: string }) => (
  <bdi>
    {alternating(splitAtCode(text), (code, key) => (
      <Exact key={key} text={code} />
    ))}
  </bdi>
);

/** Code, bold, a heading or a link. Each is bounded, so that a search cannot take quadratic time. */
const INLINE = /(`[^`\n]+`|\*\*[^*\n]+\*\*|^#+ .+|\[[^[\]\n]+\]\(https?:\/\/[^\s()]+\))/m;

function inline(mark: string, key: number): ReactNode {
  if (mark[0] === "`") return <Written key={key} text={mark} />;
  if (mark[0] !== "[")
    return (
      <b key={key}>
        <Written text={mark.replace(/^#+ /, "").replace(/^\*\*([^*]+)\*\*$/, "$1")} />
      </b>
    );
  const cut = mark.indexOf("](");
  return (
    <a key={key} href={mark.slice(cut + 2, -1)} target="_blank" rel="noreferrer nofollow">
      {mark.slice(1, cut)}
    </a>
  );
}

/** It takes a language's name with it. Any other words on its line are the agent's, and are shown. */
const FENCE = /^```(?!.*`)(?:\w+$)?\r?\n?/m;

/** The commonest Markdown. The rest reads as it was written, since a whole parser outweighs this package. */
export const Markdown = memo(({ text }: { text: string }) =>
  text.split(FENCE).map((block, index) =>
    index % 2 ? (
      <Code key={index} text={block.trimEnd()} />
    ) : (
      block.trim() && (
        <p key={index} dir="auto">
          {alternating(block.trim().split(INLINE), inline)}
        </p>
      )
    ),
  ),
);
