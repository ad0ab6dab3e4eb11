import { Hono } from "hono";
import { changeAgent, managedAgent } from "../../actions/agents.ts";
import { invalid } from "../../contract/errors.ts";
import { ToolPolicy, ToolRule } from "../../contract/tool-policy.ts";
import { fingerprint } from "../../rules/ids.ts";
import { done } from "../manage/flash.ts";
import { field, onSubmit, param, parseFields, type View } from "../manage/submission.tsx";
import { Panel, Section } from "../ui/panel.tsx";
import type { Web, WebContext } from "../web.ts";
import { agentPage, agentPath } from "./frame.tsx";
import { NewRule, RuleEditor, VerdictBadge } from "./rule-forms.tsx";
import { readArguments } from "./rule-text.ts";

const versionOf = (policy: ToolPolicy): string => fingerprint(JSON.stringify(policy), 12);

const view: View = async (c, refusal) => {
  const agent = await managedAgent(c.var.context, param(c));
  const action = agentPath(agent, "/policy");
  const policy = agent.toolPolicy;
  const seen = versionOf(policy);
  const content = (
    <div class="columns">
      <Section title="Tool policy">
        <div class="folds">
          {policy.map((rule, index) => (
            <RuleEditor
              action={`${action}/${index}`}
              rule={rule}
              seen={seen}
              first={index === 0}
              last={index === policy.length - 1}
            />
          ))}
          <p class="otherwise">
            {policy.length > 0 ? "Every other call" : "Every call"} <VerdictBadge verdict="ask" />
          </p>
        </div>
        <p class="hint aside">
          The first rule that matches a call decides. Allow runs it without you, Ask sends you a card, and
          Deny refuses it.
        </p>
      </Section>
      <Section title="New rule">
        <Panel>
          <NewRule action={action} />
        </Panel>
      </Section>
    </div>
  );
  return agentPage(c, agent, "/policy", content, refusal);
};

function readRule(form: URLSearchParams): ToolRule {
  const given = readArguments(form.get("arguments") ?? "");
  const rule = {
    tool: field(form, "tool"),
    ...(Object.keys(given).length > 0 && { arguments: given }),
    verdict: field(form, "verdict"),
  };
  return parseFields(ToolRule, rule, { tool: "Tool", verdict: "Then" });
}

function edited(policy: ToolPolicy, index: number, form: URLSearchParams): [ToolPolicy, string] {
  const rule = policy[index];
  // A rule is named by its place, which would be another rule's in a policy that has changed.
  if (!rule || field(form, "seen") !== versionOf(policy))
    throw invalid("seen", "The policy has changed since this page was loaded. Reload it, then try again.");
  const without = policy.toSpliced(index, 1);
  switch (field(form, "step")) {
    case "remove":
      return [without, "The rule is removed."];
    case "up":
      return [without.toSpliced(Math.max(index - 1, 0), 0, rule), "The rule is moved up."];
    case "down":
      return [without.toSpliced(index + 1, 0, rule), "The rule is moved down."];
    default:
      return [policy.with(index, readRule(form)), "The rule is saved."];
  }
}

async function save(c: WebContext, change: (policy: ToolPolicy) => [ToolPolicy, string]): Promise<Response> {
  const agent = await managedAgent(c.var.context, param(c));
  const [policy, text] = change(agent.toolPolicy);
  await changeAgent(c.var.context, agent.id, {
    toolPolicy: parseFields(ToolPolicy, policy, { "": "The policy" }),
  });
  return done(c, agentPath(agent, "/policy"), text);
}

export const policyRoutes = new Hono<Web>();

policyRoutes.get("/:id/policy", (c) => view(c));

policyRoutes.post(
  "/:id/policy",
  onSubmit(view, (c, form) =>
    save(c, (policy) => [[...policy, readRule(form)], "The rule is added, after the others."]),
  ),
);

policyRoutes.post(
  "/:id/policy/:index",
  onSubmit(view, (c, form) => save(c, (policy) => edited(policy, Number(param(c, "index")), form))),
);
