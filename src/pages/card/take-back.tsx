import type { Ask } from "../../contract/ask.ts";
import { editedCallLabel } from "../../rules/card/undo.ts";
import { WORDS } from "../../rules/card/words.ts";
import { Written } from "../text/prose.tsx";
import { Button } from "../ui/button.tsx";
import { Actions, FormKey } from "../ui/form.tsx";
import { Time } from "../ui/time.tsx";
import { CardForm, type CardProps } from "./card-form.tsx";
import { VerdictMark } from "./outcome.tsx";

/** Undo or Take back, if the reader may do either. `also` has the asks that got the same reply. */
export function Reverse({ ask, card: { reversal }, also = [] }: CardProps & { also?: string[] }) {
  if (!reversal) return null;
  return (
    <CardForm ask={ask} to={reversal.name}>
      {also.length > 0 && <input type="hidden" name="also" value={also.join(" ")} />}
      <Actions>
        <Button>{reversal.label}</Button>
      </Actions>
    </CardForm>
  );
}

/** The reader's own decision, while they can undo it. It is short, so that the button is in sight. */
export function Undoable(props: CardProps & { also?: string[] }) {
  const { delayed, headline } = props.card;
  if (!delayed) return null;
  const [before, after] = WORDS["undo.until"].split("{when}");
  return (
    <>
      <p class="label" dir="auto">
        <Written text={editedCallLabel(props.ask) ?? headline} />
      </p>
      <div class="decided">
        <VerdictMark {...delayed.verdict} />
        <div>
          <bdi class="label">{delayed.verdict.sentence}</bdi>
          <p class="hint">
            {before}
            <Time at={delayed.until} due />
            {after}
          </p>
        </div>
      </div>
      <Reverse {...props} />
    </>
  );
}

/** For a row in a list. It leads to the ask's page, which says what came of it. */
export function TakeBack({ ask }: { ask: Ask }) {
  return (
    <form method="post" action={`/asks/${ask.id}/revoke`}>
      <FormKey />
      <Button tone="quiet">{WORDS.revoke}</Button>
    </form>
  );
}
