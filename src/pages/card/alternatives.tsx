import type { Action } from "../../rules/card/actions.ts";
import { TextArea } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { ActionButton, CardForm, type CardProps, Line } from "./card-form.tsx";

function Fields({
  action: { name, field, hint, grave },
  typed,
}: Pick<CardProps, "typed"> & { action: Action }) {
  if (name === "steer")
    return (
      <TextArea
        label={field}
        hint={hint}
        name="message"
        value={typed?.get("message") ?? undefined}
        required
      />
    );
  return (
    <>
      {grave ? <Notice tone="warn">{hint}</Notice> : <p class="hint">{hint}</p>}
      {field && <Line name="reason" label={field} typed={typed} />}
    </>
  );
}

/** The other ways to settle an open ask. One is open at a time. */
export function Alternatives({ ask, card, typed }: CardProps) {
  const forms = card.actions.flatMap((action) => {
    const { name } = action;
    if (name !== "steer" && name !== "cancel") return [];
    return (
      <details class="disclosure" name={ask.id} open={typed?.has(name === "steer" ? "message" : "reason")}>
        <summary>{action.opener}</summary>
        <CardForm ask={ask} to={name} draft={name}>
          <Fields action={action} typed={typed} />
          <Actions>
            <ActionButton action={action} />
          </Actions>
        </CardForm>
      </details>
    );
  });
  return forms.length > 0 ? <div class="alternatives">{forms}</div> : null;
}
