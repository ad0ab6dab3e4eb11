import type { PropsWithChildren } from "hono/jsx";
import type { Ask } from "../../contract/ask.ts";
import type { Action } from "../../rules/card/actions.ts";
import type { Card } from "../../rules/card/card.ts";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { useViewer } from "../web.ts";

export interface CardProps {
  ask: Ask;
  card: Card;
  /** What a refused form held, for a browser without script, which gets the whole card again. */
  typed?: URLSearchParams;
  /** Other runs' asks with the same content, which the same reply can settle. */
  alike?: Ask[];
}

export const UNREMEMBERED = { autocomplete: "off", autocapitalize: "none", spellcheck: false } as const;

interface Props {
  ask: Ask;
  to: "answer" | "ask-back" | "steer" | "undo" | "revoke" | "cancel" | "review";
  /** Tells the card's drafts apart. A form without one keeps nothing. */
  draft?: string;
}

export function CardForm({ ask, to, draft, children }: PropsWithChildren<Props>) {
  return (
    <Form
      action={`${useViewer().base}/asks/${ask.id}/${to}`}
      replaces="closest .card"
      draft={draft && `${ask.id}:${draft}`}
      retries
      autocomplete="off"
    >
      {children}
    </Form>
  );
}

export const ActionButton = ({ action, describedBy }: { action: Action; describedBy?: string }) => (
  <Button tone={action.tone} name="action" value={action.name} aria-describedby={describedBy}>
    {action.label}
  </Button>
);

/** A text box that starts one line high, with its label inside it. */
export function Line({ name, label, typed }: Pick<CardProps, "typed"> & { name: string; label?: string }) {
  const value = typed?.get(name) ?? undefined;
  return <TextArea {...{ name, label, value }} placeholder={label} hideLabel rows={1} />;
}
