import type { Action } from "../../rules/card/actions.ts";
import { actionNamed } from "../../rules/card/card.ts";
import { WORDS } from "../../rules/card/words.ts";
import { Field, TextArea } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { Alike } from "./alike.tsx";
import { ActionButton, CardForm, type CardProps, Line, UNREMEMBERED } from "./card-form.tsx";
import { Editor } from "./editor.tsx";
import { Offers } from "./offers.tsx";

function Secret({ action }: { action: Action }) {
  return (
    <div>
      <Field label={action.field} hint={action.hint} type="password" name="value" {...UNREMEMBERED} />
      {/* A password field drops line breaks, which would ruin a private key. */}
      <Disclosure summary={WORDS["provide.multiline"]}>
        <TextArea label={WORDS["provide.lines"]} name="lines" class="masked" {...UNREMEMBERED} />
      </Disclosure>
    </div>
  );
}

/** The form with the main buttons of any card but an open question's. */
export function Reply({ ask, card, typed, alike }: CardProps) {
  const buttons = card.actions.filter(({ opener }) => !opener);
  const [answer, approve, provide, edit, pass] = (
    ["answer", "approve", "provide", "edit", "pass"] as const
  ).map((name) => actionNamed(card, name));
  if (buttons.length === 0) return null;
  return (
    <CardForm ask={ask} to={pass ? "review" : "answer"} draft={answer || approve ? "answer" : undefined}>
      {/* Enter in a field or on a checkbox presses its form's first button, which must not be Approve. */}
      {approve && <button type="submit" formmethod="dialog" hidden />}
      {pass && <input type="hidden" name="version" value={ask.version} />}
      {answer && (
        <TextArea label={answer.field} name="text" value={typed?.get("text") ?? undefined} required />
      )}
      {provide && <Secret action={provide} />}
      {edit && ask.kind === "approval" && <Editor action={edit} ask={ask} typed={typed} />}
      {approve?.field && <Line name="comment" label={approve.field} typed={typed} />}
      {!pass && <Alike {...{ ask, card, typed, alike }} />}
      <Actions>
        {buttons.map((action) => (
          <ActionButton action={action} />
        ))}
      </Actions>
      <Offers card={card} typed={typed} />
    </CardForm>
  );
}
