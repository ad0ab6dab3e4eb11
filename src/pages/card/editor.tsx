import type { AskOf } from "../../contract/ask.ts";
import { byteLength } from "../../contract/values.ts";
import type { Action } from "../../rules/card/actions.ts";
import { compactJson, readableJson } from "../../rules/card/exact.ts";
import { type ArgumentField, choicesOf, fieldsOf } from "../../rules/card/fields.ts";
import { WORDS } from "../../rules/card/words.ts";
import { folded } from "../../rules/repair/spellings.ts";
import { rendered } from "../text/cuts.tsx";
import { Exact } from "../text/prose.tsx";
import { Button } from "../ui/button.tsx";
import { Field, Select, TextArea } from "../ui/field.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { useBudget, useViewer } from "../web.ts";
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

interface Props extends Pick<CardProps, "typed"> {
  action: Action;
  ask: AskOf<"approval">;
}

function Boxes({ action, ask: { tool }, typed, fields }: Props & { fields: ArgumentField[] }) {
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
  const open = inFields || value !== original || typed?.get("arguments") === "";
  return (
    <details class="disclosure editor" open={open} data-approves={action.label}>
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

/** In the same form as Approve, so an edit is sent whether or not it is folded away, and with the comment. */
export function Editor(props: Props) {
  const { ask, typed } = props;
  const { base } = useViewer();
  const budget = useBudget();
  const { bytes, cuts } = budget;
  const size = compactJson(ask.tool.arguments).length;
  const fields = 2 * size < bytes ? fieldsOf(ask.tool) : [];
  // Fields repeat the call, so a large one is edited as JSON alone.
  for (const offered of fields.length > 0 ? [fields, []] : [[]]) {
    const html = size < bytes && rendered(<Boxes {...props} fields={offered} />);
    const isWhole = budget.cuts === cuts;
    Object.assign(budget, { bytes, cuts });
    if (html && isWhole && budget.take(byteLength(String(html)))) return <>{html}</>;
  }
  return typed?.has("arguments") ? (
    <p class="hint">
      This call is too large to edit on a page, so Approve runs it as the agent sent it. The command line and
      the API can edit it.
    </p>
  ) : (
    <p class="hint">
      This call is large, so it is <a href={`${base}/asks/${ask.id}?edit`}>edited on a page of its own</a>.
    </p>
  );
}
