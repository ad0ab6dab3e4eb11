import type { Session } from "../../contract/session.ts";
import { Button } from "../ui/button.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Disclosure } from "../ui/panel.tsx";

export function Stop({ session: { id, task } }: { session: Session }) {
  return (
    <Disclosure id={`${id}-stop`} summary="Stop">
      <Form action={`/runs/${id}/stop`}>
        <p class="hint">
          This ends the run, closes its open asks and revokes any approval that it has not yet used.
          {task !== null && " An ask that blocks its task stays open."}
        </p>
        <Actions>
          <Button tone="danger">Stop this run</Button>
        </Actions>
      </Form>
    </Disclosure>
  );
}
