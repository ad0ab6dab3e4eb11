import type { PropsWithChildren } from "hono/jsx";
import type { Ask } from "../../contract/ask.ts";
import { TextArea } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { useViewer } from "../web.ts";

export interface CardProps<Of extends Ask = Ask> {
  ask: Of;
  /** What a refused form held, for a browser without script, which gets the whole card again. */
  typed?: URLSearchParams;
}

interface Props {
  ask: Ask;
  to: "answer" | "steer" | "cancel" | "review";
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

interface LineProps extends Pick<CardProps, "typed"> {
  name: string;
  label: string;
  required?: boolean;
}

/** A text box that starts one line high, with its label inside it. */
export function Line({ name, label, typed, required }: LineProps) {
  const value = typed?.get(name) ?? undefined;
  return <TextArea {...{ name, label, value, required }} placeholder={label} hideLabel rows={1} />;
}
