import { z } from "zod";
import { parse } from "../../contract/errors.ts";
import type { Named } from "../../contract/values.ts";
import { isSame, isSet } from "../../rules/changes.ts";
import { parseJsonText } from "../../rules/json.ts";
import type { Warning } from "./confirmation.tsx";
import { labelOf, valueInWords } from "./field-words.ts";
import { useValues } from "./submission.tsx";

const Fields = z.record(z.string(), z.unknown());
type Fields = z.infer<typeof Fields>;

/** Sends back what was stored when the form was drawn, by which `editsIn` knows what the person changed. */
export function Opened({ action, stored }: { action: string; stored: Fields }) {
  const values = useValues(action, { opened: JSON.stringify(stored) });
  return <input type="hidden" name="opened" value={values.text("opened")} />;
}

/**
 * The person's own changes, so that saving undoes none that a colleague made meanwhile.
 * Lists are merged. Any other field that both changed is a conflict, to be confirmed.
 */
export function editsIn(
  form: URLSearchParams,
  typed: Fields,
  stored: Fields,
  known?: Named[],
): { edits: Fields; conflicts: Warning[] } {
  const opened = { ...stored, ...parse(Fields, parseJsonText(form.get("opened") || "{}")) };
  const edits: Fields = {};
  const conflicts: Warning[] = [];
  for (const [name, mine] of Object.entries(typed)) {
    const [was, now] = [opened[name], stored[name]];
    if (mine === undefined || isSame(mine, was) || isSame(mine, now)) continue;
    if (isSet(mine) && isSet(was) && isSet(now)) {
      const kept = now.filter((item) => mine.includes(item) || !was.includes(item));
      edits[name] = [...new Set([...kept, ...mine.filter((item) => !was.includes(item))])];
      continue;
    }
    edits[name] = mine;
    if (isSame(was, now)) continue;
    const [theirs, yours] = [now, mine].map((value) => <bdi>{valueInWords(name, value, known)}</bdi>);
    const text = (
      <>
        {labelOf(name)} was changed to “{theirs}” after you opened this page. Saving makes it “{yours}”.
      </>
    );
    conflicts.push({ about: [name, now, mine], text });
  }
  return { edits, conflicts };
}
