import type { Child, PropsWithChildren } from "hono/jsx";
import { Button } from "../ui/button.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { RefusalNotice } from "./refusal-notice.tsx";
import { useRefusal } from "./submission.tsx";

/** A form and its buttons. Its refusal appears above them, with or without script. */
export function ManageForm(props: PropsWithChildren<{ action: string; buttons: Child; confirm?: string }>) {
  const refusal = useRefusal(props.action);
  const notice = refusal && <RefusalNotice problem={refusal.problem} />;
  // By its id a live update keeps a form with its row, and never turns it into another row's.
  const id = `form${props.action.replace(/\W/g, "-")}`;
  return (
    <Form id={id} action={props.action} hx-confirm={props.confirm}>
      {props.children}
      <Actions notice={notice}>{props.buttons}</Actions>
    </Form>
  );
}

/** A row's own button. `of` tells a screen reader, and the question before it acts, which row it is on. */
export function RowAction({
  action,
  verb,
  of,
  ask,
}: {
  action: string;
  verb: string;
  of: string;
  ask?: string;
}) {
  const button = (
    <Button tone="quiet" aria-label={`${verb} ${of}`}>
      {verb}
    </Button>
  );
  return <ManageForm action={action} buttons={button} confirm={ask && `${verb} ${of}? ${ask}`} />;
}

/** A form that stays folded until it is wanted, or has been refused. */
export function FoldedForm(props: PropsWithChildren<{ summary: Child; action: string; buttons: Child }>) {
  return (
    <Disclosure summary={props.summary} open={useRefusal(props.action) !== undefined}>
      <ManageForm action={props.action} buttons={props.buttons}>
        {props.children}
      </ManageForm>
    </Disclosure>
  );
}

/** What cannot be undone takes two deliberate steps, with its consequences between them. */
export function Irreversible(
  props: PropsWithChildren<{ summary: string; action: string; confirm: string; fields?: Child }>,
) {
  return (
    <FoldedForm
      summary={<span class="grave">{props.summary}</span>}
      action={props.action}
      buttons={<Button tone="danger">{props.confirm}</Button>}
    >
      <Notice tone="warn">{props.children}</Notice>
      {props.fields}
    </FoldedForm>
  );
}

export function Group({ legend, hint, children }: PropsWithChildren<{ legend: string; hint?: Child }>) {
  return (
    <fieldset class="group">
      <legend class="label">{legend}</legend>
      {children}
      {hint && <p class="hint">{hint}</p>}
    </fieldset>
  );
}
