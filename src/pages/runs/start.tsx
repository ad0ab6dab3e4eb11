import type { Agent } from "../../contract/access.ts";
import { denialOf, effectOfStarting } from "../../rules/authority.ts";
import type { Refused } from "../refused.tsx";
import { Button } from "../ui/button.tsx";
import { Field, Select, TextArea } from "../ui/field.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Disclosure, Panel } from "../ui/panel.tsx";
import { useMember } from "../web.ts";

export interface RefusedStart extends Refused {
  agentId?: string;
  task?: string;
}

export function StartRun({ agents, refused }: { agents: Agent[]; refused: RefusedStart }) {
  const caller = useMember();
  const allowed = (withText: boolean) =>
    agents.filter(({ id }) => !denialOf(caller, { agentId: id }, effectOfStarting(withText)));
  const [startable, instructable] = [allowed(false), allowed(true)];
  if (startable.length === 0) return <>{refused.notice}</>;
  const reviewed = startable.filter((agent) => !instructable.includes(agent)).map(({ name }) => name);
  return (
    <Disclosure summary="Start a run" open={refused.notice !== undefined}>
      <Panel>
        <Form action="/runs" draft="runs:start" retries>
          <Select
            label="Agent"
            name="agentId"
            value={refused.agentId}
            options={startable.map(({ id, name }) => [id, name])}
          />
          <Field
            label="Task"
            hint="A task's id, such as PROJ-123. A new id makes a new task."
            name="task"
            value={refused.task}
            autocapitalize="off"
            required
          />
          {instructable.length > 0 && (
            <TextArea
              label="What it should do (optional)"
              hint={
                reviewed.length > 0 && `Only an admin can instruct ${reviewed.join(" or ")}, under review.`
              }
              name="text"
              value={refused.text}
            />
          )}
          <Actions notice={refused.notice}>
            <Button tone="primary">Start run</Button>
          </Actions>
        </Form>
      </Panel>
    </Disclosure>
  );
}
