import type { AskOf } from "../../contract/ask.ts";
import { Button } from "../ui/button.tsx";
import { Field, TextArea } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { CardForm, type CardProps, Line } from "./card-form.tsx";
import { QuestionForm } from "./questions.tsx";
import { Request } from "./request.tsx";

const Decide = ({ action, label }: { action: string; label: string }) => (
  <Button tone="primary" name="action" value={action}>
    {label}
  </Button>
);

const UNREMEMBERED = { autocomplete: "off", autocapitalize: "none", spellcheck: false } as const;

function SecretForm({ ask }: CardProps<AskOf<"secret">>) {
  return (
    <CardForm ask={ask} to="answer">
      <div>
        <Field
          label="Secret value"
          hint="Encrypted, and released to one run. No model sees it, and nobody can read it back."
          type="password"
          name="value"
          {...UNREMEMBERED}
        />
        {/* A password field drops line breaks, which would ruin a private key. */}
        <Disclosure summary="It has several lines">
          <TextArea label="All of its lines" name="lines" class="masked" {...UNREMEMBERED} />
        </Disclosure>
      </div>
      <Actions>
        <Decide action="provide" label="Provide secret" />
      </Actions>
    </CardForm>
  );
}

function ReplyForm({ ask, typed }: CardProps) {
  switch (ask.kind) {
    case "question":
      return <QuestionForm ask={ask} typed={typed} />;
    case "approval":
      return (
        <CardForm ask={ask} to="answer" draft="answer">
          <Line name="comment" label="Reason or comment (optional)" typed={typed} />
          <Actions>
            <Decide action="approve" label="Approve" />
            <Button tone="danger" name="action" value="reject">
              Reject
            </Button>
          </Actions>
        </CardForm>
      );
    case "assist":
      return (
        <CardForm ask={ask} to="answer" draft="answer">
          <TextArea label="Your answer" name="text" value={typed?.get("text") ?? undefined} required />
          <Actions>
            <Decide action="answer" label="Submit answer" />
          </Actions>
        </CardForm>
      );
    case "secret":
      return <SecretForm ask={ask} />;
    case "note":
      return (
        <CardForm ask={ask} to="answer">
          <Actions>
            <Button name="action" value="acknowledge">
              Acknowledge
            </Button>
          </Actions>
        </CardForm>
      );
  }
}

/** The request, with the form that settles it. */
export function Reply({ ask, typed }: CardProps) {
  return (
    <>
      {ask.kind !== "question" && <Request ask={ask} />}
      <ReplyForm ask={ask} typed={typed} />
    </>
  );
}
