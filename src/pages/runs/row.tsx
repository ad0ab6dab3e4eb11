import type { RunView } from "../../actions/runs.ts";
import { audienceOfSession } from "../../rules/audience.ts";
import { denialOf, effects } from "../../rules/authority.ts";
import { clip, sessionLabel } from "../../rules/card/headline.ts";
import { taskUrl } from "../../rules/links.ts";
import { MessageForm } from "../sessions/message-box.tsx";
import { Headline } from "../text/prose.tsx";
import { Avatar } from "../ui/badge.tsx";
import { Icon } from "../ui/icon.tsx";
import { useMember } from "../web.ts";
import { LastHeard, StatusBadge, Whereabouts } from "./state.tsx";
import { Stop } from "./stop.tsx";

const ASKS_SHOWN = 3;

function WaitsOn({ session, open, inReview }: RunView) {
  const reason = session.failure ?? session.activityDetail;
  return (
    <>
      {open.slice(0, ASKS_SHOWN).map((ask) => (
        <a class="run-link" href={`/asks/${ask.id}`}>
          <Icon name={ask.kind} />
          <span class="one-line" dir="auto">
            <Headline ask={ask} />
          </span>
        </a>
      ))}
      {open.length > ASKS_SHOWN && (
        <a class="run-link" href={`/sessions/${session.id}`}>
          and {open.length - ASKS_SHOWN} more
        </a>
      )}
      {inReview && <p class="hint">It has a question that an admin must review first.</p>}
      {reason && (
        <p class="hint" dir="auto">
          {clip(reason, 200)}
        </p>
      )}
    </>
  );
}

function Message({ session, open }: RunView) {
  const id = `${session.id}-message`;
  const denial = denialOf(useMember(), audienceOfSession(session), effects.message);
  // If the run ends under someone's typing, an update leaves their box in this one's place.
  if (denial || session.activity === "ended") return <details id={id} hidden />;
  return (
    <details id={id} class="disclosure" data-keeps-typing>
      <summary>Message</summary>
      <MessageForm session={session} open={open.slice(0, ASKS_SHOWN)} liveId={`${session.id}-steering`} />
    </details>
  );
}

export function RunRow(run: RunView) {
  const { session } = run;
  return (
    <li id={session.id} class="run" data-activity={session.activity}>
      <a class="row-main" href={`/sessions/${session.id}`}>
        <Avatar name={session.agent.name} />
        <span>
          <span class="label" dir="auto">
            {clip(sessionLabel(session))}
          </span>
          <span class="hint">
            <Whereabouts session={session} />
          </span>
        </span>
      </a>
      <div class="cluster hint">
        <StatusBadge session={session} />
        <LastHeard session={session} />
      </div>
      <WaitsOn {...run} />
      <div class="alternatives">
        <Message {...run} />
        {run.stoppable && <Stop session={session} />}
        {session.task !== null && (
          <a class="run-link muted" href={taskUrl("", session.task)}>
            <Icon name="tasks" />
            <bdi class="one-line">{session.task}</bdi>
          </a>
        )}
      </div>
    </li>
  );
}
