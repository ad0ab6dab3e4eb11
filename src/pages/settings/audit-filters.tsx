import type { AuditFilter } from "../../contract/audit.ts";
import type { Named } from "../../contract/values.ts";
import { optionsOf } from "../manage/lists.tsx";
import { Button, LinkButton } from "../ui/button.tsx";
import { Field, Select } from "../ui/field.tsx";
import { EVENT_WORDS } from "./audit-words.ts";
import { settingsPath } from "./frame.tsx";

export const FILTER_LABELS: Record<keyof AuditFilter, string> = {
  type: "What",
  actorId: "Who",
  agentId: "About the agent",
  tool: "Tool",
  task: "On the task",
  subject: "About the id",
  since: "From (UTC)",
  until: "Before (UTC)",
};

type Given = Record<string, string>;

function Pick({
  name,
  given,
  options,
}: {
  name: keyof AuditFilter;
  given: Given;
  options: [string, string][];
}) {
  const value = given[name] ?? "";
  // A removed member, say, can still be filtered by from an address.
  const unlisted: [string, string][] = value && !options.some(([id]) => id === value) ? [[value, value]] : [];
  return (
    <Select
      label={FILTER_LABELS[name]}
      name={name}
      value={value}
      options={[["", "Any"], ...options, ...unlisted]}
    />
  );
}

export function AuditFilters({
  given,
  members,
  agents,
}: {
  given: Given;
  members: Named[];
  agents: Named[];
}) {
  const typed = (name: keyof AuditFilter) => ({ label: FILTER_LABELS[name], name, value: given[name] });
  return (
    <form class="stack" method="get" action={settingsPath("audit")}>
      <div class="filters">
        <Pick name="type" given={given} options={Object.entries(EVENT_WORDS)} />
        <Pick name="actorId" given={given} options={[...optionsOf(members), ...optionsOf(agents)]} />
        <Pick name="agentId" given={given} options={optionsOf(agents)} />
        <Field {...typed("tool")} autocapitalize="none" />
        <Field {...typed("task")} autocapitalize="none" />
        <Field {...typed("since")} type="date" />
        <Field {...typed("until")} type="date" />
        <Field {...typed("subject")} autocapitalize="none" />
      </div>
      <div class="actions">
        <Button tone="primary">Filter</Button>
        <LinkButton tone="quiet" href={settingsPath("audit")}>
          Clear
        </LinkButton>
      </div>
    </form>
  );
}
