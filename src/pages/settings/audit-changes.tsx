import type { AuditEvent } from "../../contract/audit.ts";
import type { Named } from "../../contract/values.ts";
import type { Changes } from "../../rules/changes.ts";
import { labelOf, valueInWords } from "../manage/field-words.ts";

/** An event that changes no setting has none, and nor has one that 0.1.0 wrote. */
const changesIn = ({ data }: AuditEvent) => Object.entries((data.changes ?? {}) as Changes);

export const changedFields = (event: AuditEvent): string =>
  changesIn(event)
    .map(([name]) => labelOf(name))
    .join(", ");

export function ChangeList({ event, known }: { event: AuditEvent; known: Named[] }) {
  const changes = changesIn(event);
  if (changes.length === 0) return null;
  return (
    <dl class="changes">
      {changes.map(([name, { from, to }]) => (
        <>
          <dt class="label">{labelOf(name)}</dt>
          <dd>
            <span class="muted">From</span> <bdi>{valueInWords(name, from, known)}</bdi>
          </dd>
          <dd>
            <span class="muted">To</span> <bdi>{valueInWords(name, to, known)}</bdi>
          </dd>
        </>
      ))}
    </dl>
  );
}
