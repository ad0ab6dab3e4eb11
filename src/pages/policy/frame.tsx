import type { Child } from "hono/jsx";
import { WORKSPACE } from "../../actions/policies.ts";
import type { Policy } from "../../contract/policy-editing.ts";
import type { ToolVerdict } from "../../contract/tool-policy.ts";
import { VERDICT_LABELS } from "../../rules/policy/reports.ts";
import { agentPath } from "../agents/frame.tsx";
import { managePage, param, type Refusal } from "../manage/submission.tsx";
import { settingsPath } from "../settings/frame.tsx";
import { Badge } from "../ui/badge.tsx";
import { PageHeader } from "../ui/panel.tsx";
import type { WebContext } from "../web.ts";

export const STATISTICS_PATH = "/agents/calls";

/** The same routes serve under an agent and under the settings. */
export const policyIdOf = (c: WebContext): string => param(c) || WORKSPACE;

export const policyPath = ({ agent }: Pick<Policy, "agent">): string =>
  agent ? agentPath(agent, "/policy") : settingsPath("policy");

/** A phone's keyboard must not correct, capitalise or curl what has to match exactly. */
export const VERBATIM = {
  autocomplete: "off",
  autocapitalize: "none",
  autocorrect: "off",
  spellcheck: false,
  class: "mono",
} as const;

const TONES = { allow: "good", ask: "warn", deny: "danger" } as const;

export const VerdictBadge = ({ verdict }: { verdict: ToolVerdict }) => (
  <Badge tone={TONES[verdict]}>{VERDICT_LABELS[verdict]}</Badge>
);

/** A page under a policy's own: one rule, or the JSON. */
export function subPage(c: WebContext, policy: Policy, title: string, content: Child, refusal?: Refusal) {
  const { agent } = policy;
  const back = { href: policyPath(policy), label: "Tool policy" };
  return managePage(
    c,
    { title, section: agent ? "agents" : "settings" },
    refusal,
    <>
      <PageHeader
        title={title}
        back={back}
        detail={
          <span>
            For <bdi>{agent?.name ?? "every agent"}</bdi>
          </span>
        }
      />
      <div class="columns">{content}</div>
    </>,
  );
}
