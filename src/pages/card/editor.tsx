import type { ToolCall } from "../../contract/ask-request.ts";
import type { Action } from "../../rules/card/actions.ts";
import { readableJson } from "../../rules/card/exact.ts";
import { type ArgumentField, choicesOf, fieldsOf } from "../../rules/card/fields.ts";
import { WORDS } from "../../rules/card/words.ts";
import { folded } from "../../rules/repair/spellings.ts";
import { Exact } from "../text/prose.tsx";
import { Button } from "../ui/button.tsx";
import { Field, Select, TextArea } from "../ui/field.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { type CardProps, UNREMEMBERED } from "./card-form.tsx";

function Argument({ field, typed }: Pick<CardProps, "typed"> & { field: ArgumentField }) {
  const { name, path, title, hint, type, original } = field;
  // The real name always shows, since the title is the agent's.
  const titled = title && folded(title) !== folded(path.at(-1) ?? "");
  const label = (
    <>
      {titled && <bdi>{title}</bdi>} <Exact text={path.join(".")} />
    </>
  );
  const control = { label, hint, name, value: typed?.get(name) ?? original, "data-argument": "" };
  switch (type) {
    case "text":
      return <TextArea {...control} rows={1} {...UNREMEMBERED} />;
    case "number":
      return <Field {...control} type="number" step="any" />;
    case "json":
      return <TextArea {...control} class="mono" dir="ltr" placeholder="JSON" {...UNREMEMBERED} />;
    case "choice":
      return <Select {...control} options={choicesOf(field, WORDS)} />;
  }
}

/** In the same form as Approve, so an edit is sent whether or not it is folded away, and with the comment. */
export function Editor({
  action,
  tool,
  typed,
}: Pick<CardProps, "typed"> & { action: Action; tool: ToolCall }) {
  const fields = fieldsOf(tool);
  const original = readableJson(tool.arguments);
  const value = typed?.get("arguments") || original;
  const inFields = fields.some((field) => (typed?.get(field.name) ?? field.original) !== field.original);
  const json = (
    <TextArea
      label={action.field}
      hint={fields.length === 0 && action.hint}
      name="arguments"
      class="mono"
      dir="ltr"
      rows={6}
      value={value}
      data-argument=""
      {...UNREMEMBERED}
    />
  );
  return (
    <details class="disclosure editor" open={inFields || value !== original} data-approves={action.label}>
      <summary>{action.opener}</summary>
      {fields.length === 0 ? (
        json
      ) : (
        <div class="stack">
          {fields.map((field) => (
            <Argument field={field} typed={typed} />
          ))}
          <p class="hint">{action.hint}</p>
          <Disclosure summary={WORDS["edit.asJson"]} open={value !== original}>
            {json}
          </Disclosure>
        </div>
      )}
      <Button type="button" tone="quiet" data-revert hidden>
        {WORDS["edit.discard"]}
      </Button>
    </details>
  );
}
