import { type Member, MemberRemoval } from "../../contract/access.ts";
import { invalid } from "../../contract/errors.ts";
import type { Named } from "../../contract/values.ts";
import { isSame } from "../../rules/changes.ts";
import { agentPath } from "../agents/frame.tsx";
import { Group, Irreversible } from "../manage/controls.tsx";
import { byName, optionsOf } from "../manage/lists.tsx";
import { field, parseFields, useValues } from "../manage/submission.tsx";
import { Choice, Select } from "../ui/field.tsx";
import { useMember } from "../web.ts";

const CHOICES: Record<MemberRemoval["agents"], { label: string; hint: string }> = {
  revoke: { label: "Revoke them", hint: "Their keys stop, their open asks close, and their sessions end." },
  transfer: {
    label: "Hand them over",
    hint: "Their keys go on working until the new operator replaces them.",
  },
  keep: { label: "Leave them", hint: "Their keys go on working. Only admins can manage them." },
};

interface Props {
  action: string;
  member: Member;
  /** Those that the member operates. */
  agents: Named[];
  members: Member[];
}

function AgentChoices({ action, member, agents, members }: Props) {
  const values = useValues(action, { to: useMember().actor.id });
  const legend = "Their agents";
  return (
    <>
      <Group legend={legend}>
        <p>
          <bdi>{member.name}</bdi> may have copies of these agents' keys, which go on working unless you
          revoke them:
        </p>
        <ul class="listed">
          {byName(agents).map((agent) => (
            <li>
              <a href={agentPath(agent, "/connect")}>
                <bdi>{agent.name}</bdi>
              </a>
              <input type="hidden" name="listed" value={agent.id} />
            </li>
          ))}
        </ul>
        {Object.entries(CHOICES).map(([value, words]) => (
          <Choice
            type="radio"
            name="agents"
            value={value}
            checked={values.has("agents", value)}
            required
            {...words}
          />
        ))}
      </Group>
      <Select
        label="Hand them to"
        name="to"
        value={values.text("to")}
        options={optionsOf(members.filter(({ id }) => id !== member.id))}
      />
    </>
  );
}

export function RemovalForm(props: Props) {
  return (
    <Irreversible
      summary="Remove this member"
      action={props.action}
      confirm="Remove for good"
      fields={props.agents.length > 0 && <AgentChoices {...props} />}
    >
      <bdi>{props.member.name}</bdi> is signed out everywhere, and their links, tokens, passkeys and webhooks
      stop. Their answers stay on record.
    </Irreversible>
  );
}

export function readRemoval(form: URLSearchParams, operated: Named[]): MemberRemoval {
  if (
    !isSame(
      form.getAll("listed"),
      operated.map(({ id }) => id),
    )
  )
    throw invalid(
      "listed",
      "Their agents have changed since this page was loaded. Reload it, then try again.",
    );
  if (operated.length === 0) return { agents: "keep" };
  const agents = field(form, "agents");
  if (!agents) throw invalid("agents", "Choose what becomes of their agents.");
  return parseFields(
    MemberRemoval,
    { agents, to: agents === "transfer" ? field(form, "to") : undefined },
    { agents: "Their agents" },
  );
}
