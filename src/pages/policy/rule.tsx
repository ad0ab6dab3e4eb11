import { Hono } from "hono";
import { managedPolicy } from "../../actions/policies.ts";
import { listRuleAddressees } from "../../actions/routing.ts";
import { limits } from "../../contract/limits.ts";
import type { Policy } from "../../contract/policy-editing.ts";
import { type ToolRule, ToolVerdict } from "../../contract/tool-policy.ts";
import { type Addressee, namesOf } from "../../rules/ask/routing.ts";
import { ruleIds } from "../../rules/policy/editing.ts";
import { VERDICT_LABELS } from "../../rules/policy/reports.ts";
import { describeRule } from "../../rules/policy/sentence.ts";
import { safeText } from "../../rules/visible.ts";
import { Group, ManageForm } from "../manage/controls.tsx";
import { leaveFlash } from "../manage/flash.ts";
import { onSubmit, param, useValues, type Values, type View } from "../manage/submission.tsx";
import { seeOther } from "../respond.tsx";
import { Button } from "../ui/button.tsx";
import { Choice, Field, Select, TextArea } from "../ui/field.tsx";
import { Disclosure, Panel, Section } from "../ui/panel.tsx";
import type { Web, WebContext } from "../web.ts";
import { policyIdOf, policyPath, subPage, VERBATIM } from "./frame.tsx";
import { RouteFields } from "./route-fields.tsx";
import { fieldsOf, readRule, TESTS } from "./rule-fields.ts";
import { save } from "./saving.tsx";

const NEW = "new";
const SPARE_CONDITIONS = 3;

function ConditionFields({ at, values, removable }: { at: number; values: Values; removable?: boolean }) {
  const op = values.text(`op${at}`) || "command";
  return (
    <fieldset class="condition">
      <legend class="label">Condition {at + 1}</legend>
      <Field
        label="Argument"
        name={`path${at}`}
        value={values.text(`path${at}`)}
        placeholder="command"
        {...VERBATIM}
      />
      <Select
        label="Test"
        name={`op${at}`}
        value={op}
        options={Object.entries({ ...TESTS, [op]: TESTS[op] ?? op })}
      />
      <TextArea
        label="Value"
        name={`value${at}`}
        value={values.text(`value${at}`)}
        placeholder="npm test *"
        {...VERBATIM}
      />
      {removable && (
        <Choice label="Remove this condition" name={`remove${at}`} checked={values.has(`remove${at}`)} />
      )}
    </fieldset>
  );
}

/** Empty conditions, each folded inside the one before, so that adding one needs no script. */
function SpareConditions({ at, end, values }: { at: number; end: number; values: Values }) {
  if (at >= Math.min(end, limits.ruleConditions)) return null;
  return (
    <Disclosure summary="Add a condition">
      <ConditionFields at={at} values={values} />
      <SpareConditions at={at + 1} end={end} values={values} />
    </Disclosure>
  );
}

function RuleForm({ action, rule, choices }: { action: string; choices: Addressee[]; rule?: ToolRule }) {
  const values = useValues(action, rule ? fieldsOf(rule) : { verdict: "allow" });
  const filled = Array.from({ length: limits.ruleConditions }, (_, at) =>
    Boolean(values.text(`path${at}`) || values.text(`value${at}`) || values.text(`op${at}`).includes(":")),
  );
  const stored = rule?.when?.length ?? 0;
  const shown = Math.max(filled.lastIndexOf(true) + 1, rule ? stored : 1);
  return (
    <ManageForm action={action} buttons={<Button tone="primary">{rule ? "Save" : "Add rule"}</Button>}>
      <Field
        label="Tool"
        hint="Its name, where * is any characters. @shell, @read and @edit are those tools of any coding agent."
        name="tool"
        value={values.text("tool")}
        placeholder="Bash"
        required
        {...VERBATIM}
      />
      {filled.slice(0, shown).map((_, at) => (
        <ConditionFields at={at} values={values} removable={at < stored} />
      ))}
      <p class="hint">
        Every condition must hold, and an empty one is left out. Give several commands or values one to a
        line. A command that ends in * may have any further words.
      </p>
      <SpareConditions at={shown} end={shown + SPARE_CONDITIONS} values={values} />
      <Disclosure summary="Exact arguments" open={values.text("arguments") !== ""}>
        <TextArea
          label="Only with these arguments"
          hint="One name = value to a line. Each must match exactly."
          name="arguments"
          value={values.text("arguments")}
          placeholder="environment = staging"
          {...VERBATIM}
        />
      </Disclosure>
      <Group legend="Then">
        <div class="verdicts">
          {ToolVerdict.options.map((verdict) => (
            <Choice
              type="radio"
              label={VERDICT_LABELS[verdict]}
              name="verdict"
              value={verdict}
              checked={values.has("verdict", verdict)}
            />
          ))}
        </div>
      </Group>
      <RouteFields action={action} route={rule?.route} choices={choices} />
      <Field
        label="Name"
        hint="Optional. Shown wherever this rule decides a call."
        name="name"
        value={values.text("name")}
        dir="auto"
        autocomplete="off"
      />
      <TextArea
        label="Reason"
        hint="Optional. Told to the model when this rule denies a call."
        name="reason"
        value={values.text("reason")}
      />
    </ManageForm>
  );
}

/** The rule that the address names. It is missing if it is new, or if someone has changed or removed it. */
export async function addressedRule(c: WebContext) {
  const policy = await managedPolicy(c.var.context, policyIdOf(c));
  const index = ruleIds(policy.rules).indexOf(param(c, "rule"));
  return { policy, index, rule: policy.rules[index] };
}

const GONE = "Someone changed or removed that rule after you opened the page.";

export function ruleIsGone(c: WebContext, policy: Policy): Response {
  const path = policyPath(policy);
  leaveFlash(c, { path, text: `${GONE} This is the policy as it stands.`, failed: true });
  return seeOther(c, path);
}

const view: View = async (c, refusal) => {
  const { policy, index, rule } = await addressedRule(c);
  const id = param(c, "rule");
  if (!rule && id !== NEW && !refusal) return ruleIsGone(c, policy);
  const action = `${policyPath(policy)}/rules/${encodeURIComponent(id)}`;
  const choices = await listRuleAddressees(c.var.context);
  const content = (
    <>
      <Panel>
        {rule && <p class="label">{safeText(describeRule(rule, namesOf(choices)))}</p>}
        <RuleForm action={action} rule={rule} choices={choices} />
      </Panel>
      {rule && (
        <Section title="Remove">
          <Panel>
            <ManageForm action={`${action}/remove`} buttons={<Button>Remove this rule</Button>}>
              <p class="hint">Its calls go on to the rules after it.</p>
            </ManageForm>
          </Panel>
        </Section>
      )}
    </>
  );
  return subPage(c, policy, rule ? `Rule ${index + 1}` : "New rule", content, refusal);
};

export const ruleRoutes = new Hono<Web>();

ruleRoutes.get("/rules/:rule", (c) => view(c));

ruleRoutes.post(
  "/rules/:rule",
  onSubmit(view, async (c, form) => {
    const { policy, index, rule } = await addressedRule(c);
    const typed = readRule(form, rule);
    if (rule)
      return save(c, form, {
        policy,
        change: { rules: policy.rules.with(index, typed) },
        said: "The rule is saved.",
      });
    const conflict = {
      about: "gone",
      text: `${GONE} Saving keeps their change, and adds yours as the last rule.`,
    };
    return save(c, form, {
      policy,
      change: { rules: [...policy.rules, typed] },
      said: "The rule is added, after the others.",
      conflicts: param(c, "rule") === NEW ? [] : [conflict],
    });
  }),
);

ruleRoutes.post(
  "/rules/:rule/remove",
  onSubmit(view, async (c, form) => {
    const { policy, index, rule } = await addressedRule(c);
    if (!rule) return ruleIsGone(c, policy);
    return save(c, form, {
      policy,
      change: { rules: policy.rules.toSpliced(index, 1) },
      said: "The rule is removed.",
    });
  }),
);
