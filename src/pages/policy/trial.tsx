import type { Trial } from "../../contract/policy-editing.ts";
import { describePiece } from "../../rules/policy/reports.ts";
import { safeText } from "../../rules/visible.ts";
import { RefusalNotice } from "../manage/refusal-notice.tsx";
import { useRefusal, useValues } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Field, TextArea } from "../ui/field.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Panel, Section } from "../ui/panel.tsx";
import { VERBATIM, VerdictBadge } from "./frame.tsx";

export interface Tried {
  typed: URLSearchParams;
  trial: Trial;
}

const OUTCOMES = {
  allow: "It would run unasked.",
  ask: "A person would be asked.",
  deny: "It would be refused.",
};

export function TrialResult({ trial }: { trial?: Trial }) {
  if (!trial) return <div id="trial" hidden />;
  return (
    <div id="trial" class="stack" role="status" tabindex={-1} autofocus>
      <p class="label">{OUTCOMES[trial.verdict]}</p>
      <ol class="pieces">
        {trial.pieces.map((piece) => (
          <li>
            <VerdictBadge verdict={piece.verdict} />
            <div>
              {piece.text !== null && <p class="mono written">{safeText(piece.text)}</p>}
              <p class="hint">{safeText(describePiece(piece))}</p>
            </div>
          </li>
        ))}
      </ol>
    </div>
  );
}

export function TrialBox({ action, tried }: { action: string; tried?: Tried }) {
  const values = useValues(action, tried?.typed ?? { tool: "Bash" });
  const refusal = useRefusal(action);
  return (
    <Section title="Try a call">
      <Panel>
        <Form id="try" action={action} replaces="#trial">
          <Field label="Tool" name="tool" value={values.text("tool")} required {...VERBATIM} />
          <TextArea
            label="Command or arguments"
            hint="A shell's command line. For another tool, JSON or one name = value to a line. Nothing is run."
            name="arguments"
            value={values.text("arguments")}
            placeholder="git status && npm test"
            {...VERBATIM}
          />
          <Actions notice={refusal && <RefusalNotice problem={refusal.problem} />}>
            <Button>Try it</Button>
          </Actions>
        </Form>
        <TrialResult trial={tried?.trial} />
      </Panel>
    </Section>
  );
}
