import type { PropsWithChildren } from "hono/jsx";
import { WORDS } from "../../rules/card/words.ts";
import { Button } from "../ui/button.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { useViewer } from "../web.ts";
import { ROW_ACTIONS, type RowAction } from "./offered.ts";

/** The id of the form that each row's checkbox belongs to. */
export const SELECTION = "selection";

const BUTTONS: Record<RowAction, { label: string; tone?: "primary" | "danger" }> = {
  approve: { label: WORDS.approve, tone: "primary" },
  reject: { label: WORDS.reject, tone: "danger" },
  acknowledge: { label: WORDS.acknowledge },
  skip: { label: WORDS.skip },
  undo: { label: "Undo" },
};

interface Props {
  id?: string;
  actions: readonly RowAction[];
}

/** Decides the asks that its `ask` fields name. It carries the inbox's query, to lead back to the same list. */
export function DecisionForm({ id, actions, children }: PropsWithChildren<Props>) {
  const { search } = new URL(useViewer().here, "https://any");
  return (
    <Form id={id} action={`/inbox/decisions${search}`} class="decides" retries>
      {children}
      <Actions>
        {actions.map((name) => (
          <Button tone={BUTTONS[name].tone} name="action" value={name}>
            {BUTTONS[name].label}
          </Button>
        ))}
      </Actions>
    </Form>
  );
}

/** The stylesheet shows this while rows are ticked, with only the buttons that all of them offer. */
export function Selection() {
  return (
    <DecisionForm id={SELECTION} actions={ROW_ACTIONS}>
      {/* Enter on a checkbox presses its form's first button, so that one does nothing. */}
      <button type="submit" formmethod="dialog" hidden />
      <p class="label" role="status" data-count>
        Selected
      </p>
      <Button type="button" tone="quiet" data-select-alike hidden>
        Select all with these buttons
      </Button>
      <Button type="reset" tone="quiet">
        Clear
      </Button>
      <p class="hint" data-mixed hidden>
        These cannot be decided in the same way.
      </p>
      <p class="hint" data-unread>
        A call that its row does not show whole is approved from its card.
      </p>
    </DecisionForm>
  );
}
