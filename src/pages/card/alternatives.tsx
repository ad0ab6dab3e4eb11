import type { PropsWithChildren } from "hono/jsx";
import type { Ask, AskOf } from "../../contract/ask.ts";
import { readableJson } from "../text/code.ts";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { CardForm, type CardProps, Line } from "./card-form.tsx";

/** One is open at a time, and it hides the card's main buttons, so an edit cannot be passed over by Approve. */
function Alternative({
  ask,
  summary,
  open,
  children,
}: PropsWithChildren<{ ask: Ask; summary: string; open?: boolean }>) {
  return (
    <details class="disclosure" name={ask.id} open={open}>
      <summary>{summary}</summary>
      {children}
    </details>
  );
}

function Edit({ ask, typed }: CardProps<AskOf<"approval">>) {
  return (
    <Alternative ask={ask} summary="Edit" open={typed?.has("arguments")}>
      <CardForm ask={ask} to="answer" draft="edit">
        <TextArea
          label="Arguments, as JSON"
          hint="Exactly these will run, and the agent is told that you changed them."
          name="arguments"
          class="mono"
          dir="ltr"
          rows={6}
          value={typed?.get("arguments") || readableJson(ask.tool.arguments)}
          required
          spellcheck={false}
          autocapitalize="none"
        />
        <Line name="comment" label="Why you changed it (optional)" typed={typed} />
        <Actions>
          <Button tone="primary" name="action" value="approve">
            Approve edited call
          </Button>
        </Actions>
      </CardForm>
    </Alternative>
  );
}

function Steer({ ask, typed }: CardProps) {
  return (
    <Alternative ask={ask} summary="Instruct instead" open={typed?.has("message")}>
      <CardForm ask={ask} to="steer" draft="steer">
        <TextArea
          label="A different instruction"
          hint="This closes every open question and approval of the session, and approves nothing."
          name="message"
          value={typed?.get("message") ?? undefined}
          required
        />
        <Actions>
          <Button tone="primary">Send instruction</Button>
        </Actions>
      </CardForm>
    </Alternative>
  );
}

function CallOff({ ask, typed }: CardProps) {
  const endsTask = ask.kind === "assist";
  return (
    <Alternative
      ask={ask}
      summary={endsTask ? "Call off, which ends the task" : "Call off"}
      open={typed?.has("reason")}
    >
      <CardForm ask={ask} to="cancel" draft="cancel">
        {endsTask ? (
          <Notice tone="warn">
            This ends the task: <bdi>{ask.task}</bdi> is cancelled, with everything still open on it.
          </Notice>
        ) : (
          <p class="hint">The agent is told that nobody decided.</p>
        )}
        <Line name="reason" label="Tell the agent why (optional)" typed={typed} />
        <Actions>
          <Button tone="danger">{endsTask ? "Call off and end the task" : "Call it off"}</Button>
        </Actions>
      </CardForm>
    </Alternative>
  );
}

/** The other ways to settle an open ask. */
export function Alternatives({ ask, typed }: CardProps) {
  if (ask.kind === "note") return null;
  return (
    <div class="alternatives">
      {ask.kind === "approval" && ask.allowEdit && <Edit ask={ask} typed={typed} />}
      {(ask.kind === "approval" || ask.kind === "question") && <Steer ask={ask} typed={typed} />}
      <CallOff ask={ask} typed={typed} />
    </div>
  );
}
