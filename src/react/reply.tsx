import { actionNamed } from "../rules/card/card.ts";
import { useHoldpoint } from "./context.ts";
import { ActionButton, Actions, Field, Fold, Hint, TextBox } from "./controls.tsx";
import { changedIn, Editor, VERBATIM } from "./editor.tsx";
import { useState } from "./react.ts";
import type { CardState } from "./use-card.ts";

/** The main buttons of any card but a question's. There is no form, so Enter in a field approves nothing. */
export function Reply(state: CardState) {
  const { words } = useHoldpoint();
  const { ask, card, draft } = state;
  // A secret is never in the draft. Its boxes are uncontrolled, since React would copy it into an attribute.
  const [secret, setSecret] = useState<Record<string, string>>({});
  const secretBox = (name: string) => ({
    ...VERBATIM,
    onChange: ({ target }: { target: { value: string } }) => setSecret({ ...secret, [name]: target.value }),
  });
  const [answer, approve, provide, edit] = (["answer", "approve", "provide", "edit"] as const).map((name) =>
    actionNamed(card, name),
  );
  const tool = ask.kind === "approval" && ask.tool;
  const edited = tool && edit && changedIn(draft, tool).length > 0;
  return (
    <>
      {answer && <TextBox state={state} name="text" label={answer.field} />}
      {provide && (
        <>
          <Field label={provide.field}>
            <input type="password" {...secretBox("value")} />
          </Field>
          <Hint>{provide.hint}</Hint>
          {/* A password field drops line breaks, which would ruin a private key. */}
          <Fold label={words["provide.multiline"]}>
            <Field label={words["provide.lines"]}>
              <textarea className="hp-masked" {...secretBox("lines")} />
            </Field>
          </Fold>
        </>
      )}
      {tool && edit && <Editor state={state} action={edit} tool={tool} />}
      {approve?.field && <TextBox state={state} name="comment" label={approve.field} />}
      <Actions>
        {card.actions.map(
          (action) =>
            !action.opener && (
              <ActionButton
                key={action.name}
                state={state}
                action={edited && action === approve ? edit : action}
                fields={secret}
              />
            ),
        )}
      </Actions>
    </>
  );
}

/** The draft's field for each folded action that takes words. */
const BOXES: Record<string, string> = { askBack: "question", steer: "message", cancel: "reason" };

/** The other ways to settle an open ask. */
export function Alternatives(state: CardState) {
  const { Notice } = useHoldpoint();
  return state.card.actions.map((action) => {
    const name = BOXES[action.name];
    return (
      name && (
        <Fold key={name} label={action.opener} open={state.draft.has(name)}>
          {action.grave ? <Notice tone="warn">{action.hint}</Notice> : <Hint>{action.hint}</Hint>}
          {action.field && <TextBox state={state} name={name} label={action.field} />}
          <ActionButton state={state} action={action} />
        </Fold>
      )
    );
  });
}
