import type { Session } from "../../contract/session.ts";
import { type Need, needOf, placeOf, shortIdOf, stateOf } from "../../rules/session/board.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Time } from "../ui/time.tsx";

const TONES: Partial<Record<Need, Tone>> = {
  needs_you: "warn",
  turn_over: "info",
  working: "good",
};

export function StatusBadge({ session }: { session: Session }) {
  return <Badge tone={session.failure ? "danger" : TONES[needOf(session)]}>{stateOf(session)}</Badge>;
}

export function LastHeard({ session }: { session: Session }) {
  return (
    <span>
      last heard <Time at={session.lastHeardAt} />
    </span>
  );
}

/** What tells a run from the others: its agent, where it works, and the end of its id. */
export function Whereabouts({ session }: { session: Session }) {
  return (
    <span>
      {[session.agent.name, ...placeOf(session)].map((part) => (
        <>
          <bdi>{part}</bdi> ·{" "}
        </>
      ))}
      #{shortIdOf(session)}
    </span>
  );
}
