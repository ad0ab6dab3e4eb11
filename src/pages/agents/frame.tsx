import type { Child } from "hono/jsx";
import type { Agent } from "../../contract/access.ts";
import { mayManage } from "../../rules/access.ts";
import { Done } from "../manage/made.tsx";
import { managePage, type Refusal } from "../manage/submission.tsx";
import { Badge } from "../ui/badge.tsx";
import { Live, PageHeader, Tabs } from "../ui/panel.tsx";
import type { WebContext } from "../web.ts";

const TABS = { "": "Activity", "/connect": "Connect", "/policy": "Tools", "/settings": "Settings" };

export const agentPath = (agent: { id: string }, tab: keyof typeof TABS = ""): string =>
  `/agents/${agent.id}${tab}`;

export const mayChange = (c: WebContext, agent: Agent): boolean =>
  !agent.revokedAt && mayManage(c.var.context.actor, agent);

function AgentBadges({ agent }: { agent: Agent }) {
  if (agent.revokedAt) return <Badge tone="danger">Revoked</Badge>;
  return (
    <>
      {agent.review !== "none" && <Badge tone="info">Reviewed</Badge>}
      {!agent.questionsEnabled && <Badge>Questions off</Badge>}
    </>
  );
}

export function agentPage(
  c: WebContext,
  agent: Agent,
  tab: keyof typeof TABS,
  content: Child,
  refusal?: Refusal,
) {
  const tabs = Object.entries(TABS).map(([path, label]) => ({
    href: agentPath(agent) + path,
    label,
    current: path === tab,
  }));
  return managePage(
    c,
    { title: tab ? `${TABS[tab]} · ${agent.name}` : agent.name, section: "agents" },
    refusal,
    <>
      <Live id="heading">
        <PageHeader title={agent.name} back={{ href: "/agents", label: "Agents" }}>
          <div class="cluster">
            <AgentBadges agent={agent} />
          </div>
        </PageHeader>
      </Live>
      {mayChange(c, agent) && <Tabs label="Agent" tabs={tabs} />}
      <Done />
      {content}
    </>,
  );
}
