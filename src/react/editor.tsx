import type { ToolCall } from "../contract/ask-request.ts";
import type { Action } from "../rules/card/actions.ts";
import { readableJson } from "../rules/card/exact.ts";
import { choicesOf, fieldsOf, originalsOf } from "../rules/card/fields.ts";
import { useHoldpoint } from "./context.ts";
import { Field, Fold, Hint, TextBox } from "./controls.tsx";
import { Exact } from "./text.tsx";
import type { CardState } from "./use-card.ts";

export const VERBATIM = { autoComplete: "off", autoCapitalize: "none", spellCheck: false };

/** The names of the editor's fields that the reader has changed. */
export const changedIn = (draft: URLSearchParams, tool: ToolCall): string[] =>
  [...originalsOf(tool)].flatMap(([name, original]) =>
    (draft.get(name) ?? original) === original ? [] : name,
  );

/** An edit is sent with Approve, whether or not this is folded away. */
export function Editor({ state, action, tool }: { state: CardState; action: Action; tool: ToolCall }) {
  const { words, Button } = useHoldpoint();
  const fields = fieldsOf(tool);
  const changed = changedIn(state.draft, tool);
  const original = readableJson(tool.arguments);
  const json = <TextBox {...{ state, original }} name="arguments" label={action.field} {...VERBATIM} />;
  return (
    <Fold label={action.opener} open={changed.length > 0}>
      {fields.map((field) => {
        const { name, original } = field;
        // The real name always shows, since the title is the agent's.
        const label = (
          <>
            <bdi>{field.title}</bdi> <Exact text={field.path.join(".")} />
            {field.hint && <small>{field.hint}</small>}
          </>
        );
        if (field.type !== "choice")
          return <TextBox key={name} {...{ state, name, label, original }} {...VERBATIM} />;
        return (
          <Field key={name} label={label}>
            <select
              value={state.draft.get(name) ?? original}
              onChange={({ target }) => state.write(name, target.value)}
            >
              {choicesOf(field, words).map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </select>
          </Field>
        );
      })}
      {fields.length > 0 ? (
        <Fold label={words["edit.asJson"]} open={changed.includes("arguments")}>
          {json}
        </Fold>
      ) : (
        json
      )}
      <Hint>{action.hint}</Hint>
      {changed.length > 0 && (
        <Button
          type="button"
          onClick={() => {
            for (const name of changed) state.write(name);
          }}
        >
          {words["edit.discard"]}
        </Button>
      )}
    </Fold>
  );
}
