import type { Action } from "../../rules/card/actions.ts";
import { TextArea } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { ActionButton, CardForm, type CardProps, Line } from "./card-form.tsx";

/** Where each is posted, and the name of its text box. */
const FORMS = {
  askBack: { to: "ask-back", box: "question" },
  steer: { to: "steer", box: "message" },
  cancel: { to: "cancel", box: "reason" },
} as const;

function Fields({
  action: { name, field, hint, grave },
  typed,
}: Pick<CardProps, "typed"> & { action: Action }) {
  if (name === "steer" || name === "askBack")
    return (
      <TextArea
        label={field}
        hint={hint}
        name={FORMS[name].box}
        value={typed?.get(FORMS[name].box) ?? undefined}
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
    if (name !== "askBack" && name !== "steer" && name !== "cancel") return [];
    return (
      <details class="disclosure" name={ask.id} open={typed?.has(FORMS[name].box)}>
        <summary>{action.opener}</summary>
        <CardForm ask={ask} to={FORMS[name].to} draft={name}>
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
