import { raw } from "hono/html";
import type { Json } from "../../contract/values.ts";
import { type Argument, argumentsOf, planOf } from "../../rules/card/call.ts";
import { compactJson, holdsInvisible, readableJson } from "../../rules/card/exact.ts";
import { WORDS } from "../../rules/card/words.ts";
import { diffBlock, patchBlock } from "../text/code.ts";
import { Code, Exact, JsonBlock, Markdown, useIndentedJson } from "../text/prose.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { useBudget } from "../web.ts";

const FITS_A_LINE = 80;
/** The markup around one argument or edit, and the time that it takes to make. */
const ROW_BYTES = 200;

const Text = ({ text }: { text: string }) =>
  text.length > FITS_A_LINE || text.includes("\n") ? <Code text={text} /> : <Exact text={text} />;

function Value({ argument }: { argument: Argument }) {
  const budget = useBudget();
  switch (argument.type) {
    case "command":
      return <Code text={argument.text} kind="command" />;
    case "patch": {
      const html = budget.layOut(argument.text.length, () => patchBlock(argument.text));
      return html ? raw(html) : <Code text={argument.text} />;
    }
    case "text":
      return <Text text={argument.text} />;
    case "json": {
      const { value } = argument;
      return compactJson(value).length > FITS_A_LINE ? (
        <JsonBlock value={value} />
      ) : (
        <Text text={readableJson(value)} />
      );
    }
    case "diff": {
      const { name, afterName, before, after } = argument;
      const html = budget.layOut(before.length + after.length, () => diffBlock(before, after, budget));
      if (html) return <>{raw(html)}</>;
      return (
        <dl class="arguments">
          <Row argument={{ type: "text", name, text: before }} />
          <Row argument={{ type: "text", name: afterName, text: after }} />
        </dl>
      );
    }
    case "edits":
      if (!budget.takeForLayout(argument.edits.length * ROW_BYTES))
        return <JsonBlock value={argument.edits} />;
      return (
        <div class="stack">
          {argument.edits.map((edit) => (
            <Arguments value={edit} />
          ))}
        </div>
      );
  }
}

const Row = ({ argument }: { argument: Argument }) => (
  <div>
    <dt>
      <Exact text={argument.type === "diff" ? `${argument.name} → ${argument.afterName}` : argument.name} />
    </dt>
    <dd>
      <Value argument={argument} />
    </dd>
  </div>
);

export function Arguments({ value }: { value: Json }) {
  const laidOut = argumentsOf(value);
  if (!laidOut || !useBudget().takeForLayout(laidOut.length * ROW_BYTES)) return <JsonBlock value={value} />;
  if (laidOut.length === 0) return <p class="hint">{WORDS["call.empty"]}</p>;
  return (
    <dl class="arguments">
      {laidOut.map((argument) => (
        <Row argument={argument} />
      ))}
    </dl>
  );
}

function Plan({ text, args }: { text: string; args: Json }) {
  const others = Object.entries(args ?? {}).filter(([name]) => name !== "plan");
  return (
    <>
      <div class="plan">
        <Markdown text={text} />
      </div>
      {others.length > 0 && <Arguments value={Object.fromEntries(others)} />}
    </>
  );
}

/** It repeats what is above it, so a large call goes without. */
function RawJson({ args }: { args: Json }) {
  const html = useIndentedJson(args);
  return html === null ? null : <Disclosure summary={WORDS["call.raw"]}>{raw(html)}</Disclosure>;
}

/** A tool call's whole arguments, laid out for reading. */
export function Call({ args, tool = "" }: { args: Json; tool?: string }) {
  const invisible = holdsInvisible(args);
  // A document would hide them.
  const plan = invisible ? undefined : planOf({ name: tool, arguments: args });
  return (
    <div class="call">
      {invisible && <Notice tone="warn">{WORDS["call.invisible"]}</Notice>}
      {plan ? <Plan text={plan} args={args} /> : <Arguments value={args} />}
      <RawJson args={args} />
    </div>
  );
}
