import type { Ask } from "../../contract/ask.ts";
import type { Session } from "../../contract/session.ts";
import { audienceOfSession } from "../../rules/audience.ts";
import { denialOf, effects } from "../../rules/authority.ts";
import { headlineOf } from "../../rules/card/headline.ts";
import type { Refused } from "../refused.tsx";
import { Written } from "../text/prose.tsx";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { Live, Panel } from "../ui/panel.tsx";
import { useMember, useViewer } from "../web.ts";

/** The form sends the ids of exactly the asks that it names, so a steer closes none that came later. */
function WhatSteeringCloses({ asks }: { asks: Ask[] }) {
  return (
    <div class="hint">
      <p>
        Steering also revokes any approval that the run has not yet used
        {asks.length > 0 ? ", and closes these:" : ". It has no ask here to close."}
      </p>
      {asks.map((ask) => (
        <p class="one-line" dir="auto">
          <input type="hidden" name="asks" value={ask.id} />· <Written text={headlineOf(ask)} />
        </p>
      ))}
    </div>
  );
}

interface Props {
  session: Session;
  open: Ask[];
  refused?: Refused;
}

export function MessageForm({ session, open, refused = {}, liveId }: Props & { liveId: string }) {
  const [caller, audience] = [useMember(), audienceOfSession(session)];
  const steers = denialOf(caller, audience, effects.steer) === null;
  return (
    <Form
      action={`${useViewer().base}/sessions/${session.id}/messages`}
      draft={`${session.id}:message`}
      retries
    >
      <TextArea label="Message to this run" placeholder=" " name="text" value={refused.text} required />
      <Live id={liveId}>
        {steers && <WhatSteeringCloses asks={open.filter(({ actions }) => actions?.includes("steer"))} />}
      </Live>
      <Actions notice={refused.notice}>
        {/* First, because Ctrl+Enter presses a form's first button, and that must close nothing. */}
        {!denialOf(caller, audience, effects.message) && (
          <Button tone="primary" name="steer" value="false">
            Send only
          </Button>
        )}
        {steers && (
          <Button name="steer" value="true">
            Send and steer
          </Button>
        )}
      </Actions>
    </Form>
  );
}

export function MessageBox({ session, open, refused }: Props) {
  const denial = denialOf(useMember(), audienceOfSession(session), effects.message);
  const reachable = session.status !== "ended" || open.some(({ kind }) => kind === "question");
  if (!refused?.notice && (denial || !reachable)) {
    const underReview = reachable && denial === "under_review";
    return underReview ? (
      <p class="hint">This agent is under review, so only an admin can message it.</p>
    ) : null;
  }
  return (
    <Panel>
      <MessageForm {...{ session, open, refused }} liveId="steering" />
    </Panel>
  );
}
