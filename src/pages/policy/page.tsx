import { Hono } from "hono";
import { managedAgent } from "../../actions/agents.ts";
import { managedPolicy, tryCall } from "../../actions/policies.ts";
import { listRuleAddressees } from "../../actions/routing.ts";
import { ToolCall } from "../../contract/ask-request.ts";
import { type Policy, PolicyChange } from "../../contract/policy-editing.ts";
import type { ToolPolicy } from "../../contract/tool-policy.ts";
import { isAdmin } from "../../rules/access.ts";
import { namesOf } from "../../rules/ask/routing.ts";
import { readCall } from "../../rules/policy/argument-text.ts";
import { ruleIds } from "../../rules/policy/editing.ts";
import { describeRule } from "../../rules/policy/sentence.ts";
import { safeText } from "../../rules/visible.ts";
import { agentPage } from "../agents/frame.tsx";
import { ManageForm } from "../manage/controls.tsx";
import { counted } from "../manage/lists.tsx";
import { field, onSubmit, param, parseFields, type Refusal } from "../manage/submission.tsx";
import { fragment } from "../respond.tsx";
import { settingsPage } from "../settings/frame.tsx";
import { Button, LinkButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure, Row, Rows, Section } from "../ui/panel.tsx";
import { isHtmx, type Web, type WebContext } from "../web.ts";
import { policyIdOf, policyPath, STATISTICS_PATH, VerdictBadge } from "./frame.tsx";
import { addressedRule, ruleIsGone } from "./rule.tsx";
import { save } from "./saving.tsx";
import { StarterSets } from "./starter-sets.tsx";
import { TrialBox, TrialResult, type Tried } from "./trial.tsx";

function Move({ path, way, number }: { path: string; way: "up" | "down"; number: number }) {
  const button = (
    <Button tone="quiet" aria-label={`Move rule ${number} ${way}`} title={`Move ${way}`}>
      {way === "up" ? "↑" : "↓"}
    </Button>
  );
  return <ManageForm action={`${path}/${way}`} buttons={button} />;
}

function Rules({ policy, names }: { policy: Policy; names: Record<string, string> }) {
  const { rules, agent } = policy;
  const ids = ruleIds(rules);
  return (
    <div class="with-replay">
      <Rows>
        {rules.map((rule, index) => {
          const path = `${policyPath(policy)}/rules/${ids[index]}`;
          const sentence = safeText(describeRule(rule, names));
          const title = (
            <>
              {index + 1}. <VerdictBadge verdict={rule.verdict} /> <bdi>{rule.name}</bdi>
            </>
          );
          return (
            <Row href={path} title={title} detail={<span class="sentence">{sentence}</span>}>
              {index > 0 && <Move path={path} way="up" number={index + 1} />}
              {index < rules.length - 1 && <Move path={path} way="down" number={index + 1} />}
            </Row>
          );
        })}
        <li class="row otherwise">
          {rules.length > 0 ? "Every other call" : "Every call"}
          {agent ? <VerdictBadge verdict="ask" /> : " is left to the agent's own policy."}
        </li>
      </Rows>
    </div>
  );
}

function WorkspaceRules({
  rules,
  names,
  mayEdit,
}: {
  rules: ToolPolicy;
  names: Record<string, string>;
  mayEdit: boolean;
}) {
  if (rules.length === 0) return null;
  return (
    <div class="aside">
      <Disclosure summary={`The workspace has ${counted(rules.length, "rule")} too`}>
        <ol class="hint">
          {rules.map((rule) => (
            <li>{safeText(describeRule(rule, names))}</li>
          ))}
        </ol>
        <p class="hint">
          Where both policies match a call, the stricter wins.{" "}
          {mayEdit && <a href={policyPath({ agent: null })}>Edit the workspace's</a>}
        </p>
      </Disclosure>
    </div>
  );
}

async function view(c: WebContext, refusal?: Refusal, tried?: Tried): Promise<Response> {
  const { context } = c.var;
  const policy = await managedPolicy(context, policyIdOf(c));
  const { agent, rules, warnings } = policy;
  const routes = [...rules, ...context.settings.toolPolicy].some(({ route }) => route);
  const names = routes ? namesOf(await listRuleAddressees(context)) : {};
  const path = policyPath(policy);
  const content = (
    <div class="columns">
      <Section title={agent ? "Tool policy" : "Tool policy for every agent"}>
        {warnings.map((warning) => (
          <Notice tone="warn">{warning}</Notice>
        ))}
        <Rules policy={policy} names={names} />
        <p class="hint aside">
          The first rule that matches decides. Allow runs a call without you, Ask sends you a card, and Deny
          refuses it. {!agent && "Where an agent's own rule matches too, the stricter wins."}
        </p>
        <div class="actions">
          <LinkButton tone="primary" href={`${path}/rules/new`}>
            New rule
          </LinkButton>
          <LinkButton tone="quiet" href={`${path}/json`}>
            Edit as JSON
          </LinkButton>
          <LinkButton tone="quiet" href={agent ? `${STATISTICS_PATH}?agentId=${agent.id}` : STATISTICS_PATH}>
            See what is asked most
          </LinkButton>
        </div>
        {agent && (
          <WorkspaceRules
            rules={context.settings.toolPolicy}
            names={names}
            mayEdit={isAdmin(context.actor)}
          />
        )}
      </Section>
      <div>
        <StarterSets action={`${path}/starter-sets`} rules={rules} />
        <TrialBox action={`${path}/try`} tried={tried} />
      </div>
    </div>
  );
  if (!agent) return settingsPage(c, "policy", content, refusal);
  return agentPage(c, await managedAgent(context, agent.id), "/policy", content, refusal);
}

async function addSets(c: WebContext, form: URLSearchParams, given: object, oneTap: boolean) {
  const policy = await managedPolicy(c.var.context, policyIdOf(c));
  const change = parseFields(PolicyChange, given, { starterSets: "Sets", folder: "Folder" });
  return save(c, form, { policy, change, oneTap, said: "Added, after the other rules." });
}

export const pageRoutes = new Hono<Web>();

pageRoutes.get("/", (c) => view(c));

for (const way of ["up", "down"]) {
  pageRoutes.post(
    `/rules/:rule/${way}`,
    onSubmit(view, async (c, form) => {
      const { policy, index, rule } = await addressedRule(c);
      if (!rule) return ruleIsGone(c, policy);
      const rules = policy.rules
        .toSpliced(index, 1)
        .toSpliced(way === "up" ? Math.max(index - 1, 0) : index + 1, 0, rule);
      return save(c, form, { policy, change: { rules }, said: `The rule is moved ${way}.` });
    }),
  );
}

pageRoutes.post(
  "/starter-sets/:set",
  onSubmit(view, (c, form) => addSets(c, form, { starterSets: [param(c, "set")] }, true)),
);

pageRoutes.post(
  "/starter-sets",
  onSubmit(view, (c, form) =>
    addSets(c, form, { starterSets: form.getAll("starterSets"), folder: field(form, "folder") }, false),
  ),
);

pageRoutes.post(
  "/try",
  onSubmit(view, async (c, typed) => {
    const given = readCall(field(typed, "tool"), typed.get("arguments") ?? "");
    const call = parseFields(ToolCall, given, { name: "Tool", arguments: "Arguments" });
    const trial = await tryCall(c.var.context, policyIdOf(c), call);
    return isHtmx(c) ? fragment(c, <TrialResult trial={trial} />) : view(c, undefined, { typed, trial });
  }),
);
