import { limits } from "../../contract/limits.ts";
import { type ToolRule, ToolVerdict } from "../../contract/tool-policy.ts";
import { Group, ManageForm } from "../manage/controls.tsx";
import { useRefusal, useValues, type Values } from "../manage/submission.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Choice, Field, TextArea } from "../ui/field.tsx";
import { writeArguments } from "./rule-text.ts";

const VERDICTS = {
  allow: { label: "Allow", tone: "good" },
  ask: { label: "Ask", tone: "warn" },
  deny: { label: "Deny", tone: "danger" },
} as const;

/** A phone's keyboard must not correct, capitalise or curl what has to match exactly. */
const VERBATIM = {
  autocomplete: "off",
  autocapitalize: "none",
  autocorrect: "off",
  spellcheck: false,
  class: "mono",
} as const;

export const VerdictBadge = ({ verdict }: { verdict: ToolVerdict }) => (
  <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].label}</Badge>
);

function RuleFields({ values }: { values: Values }) {
  return (
    <>
      <Field
        label="Tool"
        hint="Its name. * stands for any characters, as in mcp__github__*."
        name="tool"
        value={values.text("tool")}
        required
        maxlength={limits.nameChars}
        {...VERBATIM}
      />
      <TextArea
        label="Only with these arguments"
        hint="Optional. One name = value to a line. Each must match exactly."
        name="arguments"
        value={values.text("arguments")}
        placeholder="command = npm test"
        {...VERBATIM}
      />
      <Group legend="Then">
        <div class="verdicts">
          {ToolVerdict.options.map((verdict) => (
            <Choice
              type="radio"
              label={VERDICTS[verdict].label}
              name="verdict"
              value={verdict}
              checked={values.has("verdict", verdict)}
            />
          ))}
        </div>
      </Group>
    </>
  );
}

export function NewRule({ action }: { action: string }) {
  return (
    <ManageForm action={action} buttons={<Button tone="primary">Add rule</Button>}>
      <RuleFields values={useValues(action, { verdict: "ask" })} />
    </ManageForm>
  );
}

interface RuleProps {
  action: string;
  rule: ToolRule;
  /** The fingerprint of the policy that the page shows. */
  seen: string;
  first: boolean;
  last: boolean;
}

/** A line that opens into its editor. */
export function RuleEditor({ action, rule, seen, first, last }: RuleProps) {
  const written = writeArguments(rule.arguments);
  const values = useValues(action, { tool: rule.tool, arguments: written, verdict: rule.verdict, seen });
  const step = (value: string, label: string) => (
    <Button tone="quiet" name="step" value={value} formnovalidate>
      {label}
    </Button>
  );
  const buttons = (
    <>
      <Button tone="primary">Save</Button>
      {!first && step("up", "Up")}
      {!last && step("down", "Down")}
      {step("remove", "Remove")}
    </>
  );
  return (
    <details class="disclosure" open={useRefusal(action) !== undefined}>
      <summary>
        <span class="fold-title">
          <bdi class="mono">{rule.tool}</bdi>
          {written && <bdi class="mono hint written">{written}</bdi>}
        </span>
        <VerdictBadge verdict={rule.verdict} />
      </summary>
      <ManageForm action={action} buttons={buttons}>
        <input type="hidden" name="seen" value={values.text("seen")} />
        <RuleFields values={values} />
      </ManageForm>
    </details>
  );
}
