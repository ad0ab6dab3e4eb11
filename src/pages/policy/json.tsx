import { Hono } from "hono";
import { managedPolicy } from "../../actions/policies.ts";
import type { Policy } from "../../contract/policy-editing.ts";
import type { ToolPolicy } from "../../contract/tool-policy.ts";
import { readableJson } from "../../rules/card/exact.ts";
import { parseJsonText } from "../../rules/json.ts";
import { readPolicyDocument } from "../../rules/policy/document.ts";
import { missingFrom } from "../../rules/policy/editing.ts";
import { listInWords, ruleTitle } from "../../rules/policy/sentence.ts";
import type { Warning } from "../manage/confirmation.tsx";
import { ManageForm } from "../manage/controls.tsx";
import { field, onSubmit, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import { Panel } from "../ui/panel.tsx";
import type { Web } from "../web.ts";
import { policyIdOf, policyPath, subPage, VERBATIM } from "./frame.tsx";
import { save } from "./saving.tsx";

function JsonForm({ policy }: { policy: Policy }) {
  const action = `${policyPath(policy)}/json`;
  const values = useValues(action, { rules: readableJson(policy.rules), version: policy.version });
  return (
    <ManageForm action={action} buttons={<Button tone="primary">Save</Button>}>
      <input type="hidden" name="version" value={values.text("version")} />
      <TextArea
        label="Rules"
        hint="A list of rules, in the order in which they are tried."
        name="rules"
        value={values.text("rules")}
        rows={16}
        dir="ltr"
        {...VERBATIM}
      />
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  const policy = await managedPolicy(c.var.context, policyIdOf(c));
  const content = (
    <Panel>
      <JsonForm policy={policy} />
    </Panel>
  );
  return subPage(c, policy, "The policy as JSON", content, refusal);
};

function conflict({ rules: saved, version }: Policy, typed: ToolPolicy): Warning {
  const dropped = missingFrom(typed, saved).map((rule) => `“${ruleTitle(rule)}”`);
  const loss = dropped.length > 0 ? `, and drops ${listInWords(dropped, "and")}` : "";
  return {
    about: version,
    text: `Someone changed the policy after you opened this page. Saving undoes their change${loss}. To keep it, copy your text and reload.`,
  };
}

export const jsonRoutes = new Hono<Web>();

jsonRoutes.get("/json", (c) => view(c));

jsonRoutes.post(
  "/json",
  onSubmit(view, async (c, form) => {
    const policy = await managedPolicy(c.var.context, policyIdOf(c));
    const { rules } = readPolicyDocument(parseJsonText(form.get("rules") ?? ""));
    const conflicts = field(form, "version") === policy.version ? [] : [conflict(policy, rules)];
    return save(c, form, { policy, change: { rules }, said: "The policy is saved.", conflicts });
  }),
);
