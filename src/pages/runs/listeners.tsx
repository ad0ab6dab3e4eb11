import type { Listeners } from "../../actions/runs.ts";
import type { Named } from "../../contract/values.ts";

/** Whether a run that is due will start by itself, and what to do if not. */
export function WhoListens({ agent, listeners }: { agent: Named; listeners: Listeners | undefined }) {
  if (!listeners) return null;
  const { revoked, worker, webhook } = listeners;
  const name = <bdi>{agent.name}</bdi>;
  if (revoked) return <>{name} has been revoked, and cannot run.</>;
  if (worker) return <>{webhook ? "A worker and a webhook are listening." : "A worker is listening."}</>;
  if (webhook) return <>A webhook is listening.</>;
  return (
    <>
      No free worker and no webhook is listening, so it waits. Run <code>holdpoint worker</code> with the key
      of {name}.
    </>
  );
}
