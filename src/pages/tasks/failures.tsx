import type { RunFailure } from "../../contract/task.ts";
import { withoutTerminalCodes } from "../../rules/card/sections.ts";
import { Code } from "../text/prose.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";

/** Enough to see an error on a phone. The run's own page has the rest. */
const LINES_SHOWN = 12;

function Failure({ sessionId, agent, stage, at, reason, output }: RunFailure) {
  const lastLines = withoutTerminalCodes(output ?? "")
    .trimEnd()
    .split("\n")
    .slice(-LINES_SHOWN)
    .join("\n");
  return (
    <Notice tone="danger">
      <p class="label">
        <a href={`/sessions/${sessionId}`}>
          A run of <bdi>{agent.name}</bdi> failed
          {stage && (
            <>
              {" "}
              at <bdi>{stage}</bdi>
            </>
          )}
        </a>
      </p>
      <p dir="auto">{reason}</p>
      {lastLines && <Code text={lastLines} />}
      <p class="hint">
        <Time at={at} />
      </p>
    </Notice>
  );
}

export function Failures({ failures = [] }: { failures?: RunFailure[] }) {
  return (
    <>
      {failures.map((failure) => (
        <Failure {...failure} />
      ))}
    </>
  );
}
