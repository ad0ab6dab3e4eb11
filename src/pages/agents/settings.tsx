import { Hono } from "hono";
import { changeAgent, managedAgent, revokeAgent } from "../../actions/agents.ts";
import { listMembers } from "../../actions/members.ts";
import { listGroupNames } from "../../actions/routing.ts";
import { type Agent, AgentChange, type Member, type ReviewMode } from "../../contract/access.ts";
import { limits } from "../../contract/limits.ts";
import { isAdmin } from "../../rules/access.ts";
import { type Directory, grantsGroup } from "../../rules/ask/routing.ts";
import { AddresseeChoices } from "../manage/addressees.tsx";
import { requireConfirmation } from "../manage/confirmation.tsx";
import { Group, Irreversible, ManageForm } from "../manage/controls.tsx";
import { DeadlineField, deadlineValues, readDeadline } from "../manage/deadline.tsx";
import { editsIn, Opened } from "../manage/edits.tsx";
import { FIELD_LABELS } from "../manage/field-words.ts";
import { done } from "../manage/flash.ts";
import { byName, optionsOf, whole } from "../manage/lists.tsx";
import {
  field,
  onSubmit,
  param,
  parseFields,
  useRefusal,
  useValues,
  type Values,
  type View,
} from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Choice, Field, Select } from "../ui/field.tsx";
import { Panel, Section } from "../ui/panel.tsx";
import type { Web, WebContext } from "../web.ts";
import { agentPage, agentPath } from "./frame.tsx";

const REVIEWS: Record<ReviewMode, string> = {
  none: "Nothing",
  questions: "Its questions",
  answers: "The answers to them",
  both: "Questions and answers",
};

function Responders({ agent, members, values }: { agent: Agent; members: Member[]; values: Values }) {
  // An admin who is a responder stays listed, so that saving does not drop them.
  const choices = members.filter(
    ({ id, role }) => agent.responders.includes(id) || (role === "member" && id !== agent.operatorId),
  );
  const who = "Its operator and the admins always see, answer and steer it.";
  return (
    <Group
      legend="Responders"
      hint={choices.length > 0 ? `${who} So do those ticked here.` : `${who} There is nobody else yet.`}
    >
      {byName(choices).map(({ id, name }) => (
        <Choice label={name} name="responders" value={id} checked={values.has("responders", id)} />
      ))}
    </Group>
  );
}

function Groups({ agent, groups, action }: { agent: Agent; groups: Directory["groups"]; action: string }) {
  if (groups.length === 0) return null;
  // Each keeps the spelling that the agent has it in, so that saving changes only what was ticked or unticked.
  const choices = groups.map((group) => ({
    id: agent.groups.find((one) => grantsGroup([one], group)) ?? group.name,
    name: group.name,
    isGroup: false,
  }));
  return (
    <>
      <input type="hidden" name="withGroups" value="on" />
      <AddresseeChoices
        legend="Groups that it may ask"
        hint="It may route its own asks to these. A rule can route to any group."
        name="groups"
        choices={choices}
        ticked={useRefusal(action)?.typed.getAll("groups") ?? agent.groups}
      />
    </>
  );
}

function SettingsForm({
  agent,
  members,
  groups,
  mayReview,
}: {
  agent: Agent;
  members: Member[];
  groups: Directory["groups"];
  mayReview: boolean;
}) {
  const action = agentPath(agent, "/settings");
  const { name, responders, questionsEnabled, mayAnswerChildren, defaultExpiresIn, review } = agent;
  const stored = { name, responders, questionsEnabled, mayAnswerChildren, defaultExpiresIn, review };
  const values = useValues(action, [
    ...Object.entries({
      name,
      review,
      questionsEnabled: questionsEnabled ? "on" : "",
      mayAnswerChildren: mayAnswerChildren ? "on" : "",
    }),
    ...responders.map((id): [string, string] => ["responders", id]),
    ...deadlineValues(defaultExpiresIn),
  ]);
  return (
    <ManageForm action={action} buttons={<Button tone="primary">Save</Button>}>
      <Opened action={action} stored={{ ...stored, groups: agent.groups }} />
      <Field
        label="Name"
        name="name"
        value={values.text("name")}
        required
        maxlength={limits.displayNameChars}
        dir="auto"
      />
      <Responders agent={agent} members={members} values={values} />
      <Groups agent={agent} groups={groups} action={action} />
      <Group legend="What it may do">
        <Choice
          label="Ask questions"
          hint="Turned off, it must decide for itself. Approvals still work."
          name="questionsEnabled"
          checked={values.has("questionsEnabled")}
        />
        <Choice
          label="Answer its sub-agents"
          hint="It may answer their questions, unless they are for people only. It never approves anything."
          name="mayAnswerChildren"
          checked={values.has("mayAnswerChildren")}
        />
      </Group>
      <DeadlineField values={values} otherwise="Left empty, the workspace's applies." />
      {mayReview && (
        <Select
          label="Hold for review"
          hint="What is held goes no further until an admin passes it."
          name="review"
          value={values.text("review")}
          options={Object.entries(REVIEWS)}
        />
      )}
    </ManageForm>
  );
}

function OperatorForm({ agent: { id, operatorId }, members }: { agent: Agent; members: Member[] }) {
  const action = `${agentPath({ id })}/operator`;
  const options = optionsOf(members);
  if (!members.some((member) => member.id === operatorId)) options.unshift([operatorId, "A former member"]);
  return (
    <ManageForm action={action} buttons={<Button>Hand over</Button>}>
      <Opened action={action} stored={{ operatorId }} />
      <Select
        label="Operated by"
        hint="The operator answers it, and manages its keys and settings. Its keys go on working."
        name="operatorId"
        value={useValues(action, { operatorId }).text("operatorId")}
        options={options}
      />
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const agent = await managedAgent(context, param(c));
  const [members, groups] = await Promise.all([
    whole((query) => listMembers(context, query)),
    listGroupNames(context),
  ]);
  const content = (
    <div class="columns">
      <Section title="Settings">
        <Panel>
          <SettingsForm agent={agent} members={members} groups={groups} mayReview={isAdmin(context.actor)} />
        </Panel>
      </Section>
      <div>
        {isAdmin(context.actor) && (
          <Section title="Operator">
            <Panel>
              <OperatorForm agent={agent} members={members} />
            </Panel>
          </Section>
        )}
        <Section title="Revoke">
          <Panel>
            <p class="hint">
              Retire this agent for good. To replace a leaked key, revoke only that key, under Connect.
            </p>
            <Irreversible
              summary="Revoke this agent"
              action={`${agentPath(agent)}/revoke`}
              confirm="Revoke for good"
            >
              The keys of <bdi>{agent.name}</bdi> stop working, its open asks close, and its sessions end. Its
              records stay.
            </Irreversible>
          </Panel>
        </Section>
      </div>
    </div>
  );
  return agentPage(c, agent, "/settings", content, refusal);
};

async function save(c: WebContext, form: URLSearchParams, given: Record<string, unknown>, said: string) {
  const { context } = c.var;
  const agent = await managedAgent(context, param(c));
  const { edits, conflicts } = editsIn(
    form,
    given,
    agent,
    await whole((query) => listMembers(context, query)),
  );
  const change = parseFields(AgentChange, edits, FIELD_LABELS);
  requireConfirmation(form, conflicts);
  return done(c, agentPath(await changeAgent(context, agent.id, change), "/settings"), said);
}

export const agentSettingsRoutes = new Hono<Web>();

agentSettingsRoutes.get("/:id/settings", (c) => view(c));

agentSettingsRoutes.post(
  "/:id/settings",
  onSubmit(view, async (c, form) => {
    const given = {
      name: field(form, "name"),
      responders: form.getAll("responders"),
      questionsEnabled: form.has("questionsEnabled"),
      mayAnswerChildren: form.has("mayAnswerChildren"),
      defaultExpiresIn: readDeadline(form),
      ...(form.has("withGroups") && { groups: form.getAll("groups") }),
      ...(form.has("review") && { review: form.get("review") }),
    };
    return save(c, form, given, "Saved.");
  }),
);

agentSettingsRoutes.post(
  "/:id/operator",
  onSubmit(view, (c, form) => save(c, form, { operatorId: field(form, "operatorId") }, "It is handed over.")),
);

agentSettingsRoutes.post(
  "/:id/revoke",
  onSubmit(view, async (c) =>
    done(c, "/agents", `${(await revokeAgent(c.var.context, param(c))).name} is revoked.`),
  ),
);
