import { Hono } from "hono";
import { countOpenByAgent, createAgent, listAgents } from "../../actions/agents.ts";
import { listMembers } from "../../actions/members.ts";
import { AgentInput } from "../../contract/access.ts";
import { limits } from "../../contract/limits.ts";
import { ManageForm } from "../manage/controls.tsx";
import { done } from "../manage/flash.ts";
import { byName, counted, whole } from "../manage/lists.tsx";
import { Done } from "../manage/made.tsx";
import { field, managePage, onSubmit, parseFields, useValues, type View } from "../manage/submission.tsx";
import { STATISTICS_PATH } from "../policy/frame.tsx";
import { Avatar, Badge } from "../ui/badge.tsx";
import { Button, LinkButton } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, PageHeader, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import type { Web } from "../web.ts";
import { agentPath } from "./frame.tsx";
import { STANDING_PATH } from "./standing.tsx";

function NewAgent() {
  return (
    <ManageForm action="/agents" buttons={<Button tone="primary">Create agent</Button>}>
      <Field
        label="Name"
        hint="Shown on its cards. You get its key, and ways to connect it, next."
        name="name"
        value={useValues("/agents").text("name")}
        placeholder="release-bot"
        required
        maxlength={limits.displayNameChars}
        autocomplete="off"
        autocapitalize="none"
      />
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const [agents, members, open] = await Promise.all([
    whole((query) => listAgents(context, query)),
    whole((query) => listMembers(context, query)),
    countOpenByAgent(context),
  ]);
  const nameOf = (id: string) =>
    id === context.actor.id ? "you" : (members.find((member) => member.id === id)?.name ?? "a former member");
  return managePage(
    c,
    { title: "Agents", section: "agents" },
    refusal,
    <>
      <PageHeader title="Agents">
        <div class="cluster">
          {agents.length > 0 && <LinkButton href={STATISTICS_PATH}>Tool calls</LinkButton>}
          <LinkButton href={STANDING_PATH}>Standing approvals</LinkButton>
        </div>
      </PageHeader>
      <Done />
      <div class="columns">
        <Section title={agents.length > 0 ? counted(agents.length, "agent") : "Your agents"}>
          <Live id="agents">
            {agents.length === 0 ? (
              <Empty title="No agents yet" icon="agents">
                An agent is any program that may need a person. Create one to get its key.
              </Empty>
            ) : (
              <Rows>
                {byName(agents).map((agent) => (
                  <Row
                    href={agentPath(agent)}
                    lead={<Avatar name={agent.name} />}
                    title={agent.name}
                    detail={
                      <>
                        Operated by <bdi>{nameOf(agent.operatorId)}</bdi>
                        {agent.review !== "none" && " · Reviewed"}
                        {!agent.questionsEnabled && " · Questions off"}
                      </>
                    }
                  >
                    {open.has(agent.id) && <Badge tone="warn">{open.get(agent.id)} open</Badge>}
                  </Row>
                ))}
              </Rows>
            )}
          </Live>
        </Section>
        <Section title="New agent">
          <Panel>
            <NewAgent />
          </Panel>
        </Section>
      </div>
    </>,
  );
};

export const listRoutes = new Hono<Web>();

listRoutes.get("/", (c) => view(c));

listRoutes.post(
  "/",
  onSubmit(view, async (c, form) => {
    const input = parseFields(AgentInput, { name: field(form, "name") }, { name: "Name" });
    const { agent, key } = await createAgent(c.var.context, input);
    return done(c, agentPath(agent, "/connect"), "Here is its key", { secret: key, from: "key" });
  }),
);
