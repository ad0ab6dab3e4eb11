import type { Json } from "../contract/values.ts";
import { type Argument, argumentsOf } from "../rules/card/call.ts";
import { holdsInvisible, readableJson } from "../rules/card/exact.ts";
import { useHoldpoint } from "./context.ts";
import { Fold, Hint } from "./controls.tsx";
import { memo } from "./react.ts";
import { Code, Exact } from "./text.tsx";

function rowsOf(argument: Argument): [name: string, text: string, tone?: string][] {
  const { name } = argument;
  if (argument.type === "diff")
    return [
      [name, argument.before, "danger"],
      [argument.afterName, argument.after, "good"],
    ];
  if ("text" in argument) return [[name, argument.text]];
  return [[name, readableJson(argument.type === "json" ? argument.value : argument.edits)]];
}

/** A tool call's whole arguments, laid out for reading. */
export const Call = memo(({ args }: { args: Json }) => {
  const { words, Notice } = useHoldpoint();
  const laidOut = argumentsOf(args);
  const json = <Code text={readableJson(args)} />;
  return (
    <div className="hp-call">
      {holdsInvisible(args) && <Notice tone="warn">{words["call.invisible"]}</Notice>}
      {laidOut?.flatMap(rowsOf).map(([name, text, tone]) => (
        <dl key={name} data-tone={tone}>
          <dt>
            <Exact text={name} />
          </dt>
          <dd>
            <Exact text={text} />
          </dd>
        </dl>
      ))}
      <Hint>{laidOut?.length === 0 && words["call.empty"]}</Hint>
      {laidOut ? <Fold label={words["call.raw"]}>{json}</Fold> : json}
    </div>
  );
});
