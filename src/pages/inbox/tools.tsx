import type { OpenFilter, OpenGroup } from "../../records/inbox.ts";
import { Disclosure, Live } from "../ui/panel.tsx";
import { Choices, Chosen } from "./filters.tsx";

const KEYS: [keys: string[], does: string][] = [
  [["j", "k"], "Next row, previous row"],
  [["Enter"], "Open or fold the row"],
  [["x"], "Select the row"],
  [["a", "Enter"], "Approve or acknowledge, with a short pause between the two"],
  [["r", "Enter"], "Reject, in the same way"],
  [["u"], "Undo"],
  [["Esc"], "Back to the row, or clear the selection"],
  [["?"], "Show or hide these keys"],
];

/** The filters and the list of keys. With no `groups`, the inbox is too short to need either. */
export function Tools({ filter, groups }: { filter: OpenFilter; groups: OpenGroup[] | null }) {
  return (
    <Live id="tools">
      {groups && (
        <div class="cluster tools">
          <Chosen filter={filter} groups={groups} />
          <Disclosure id="filters" summary="Filter">
            <Choices filter={filter} groups={groups} />
          </Disclosure>
          <Disclosure id="keys" summary="Keys">
            <dl>
              {KEYS.map(([keys, does]) => (
                <>
                  <dt>
                    {keys.map((key) => (
                      <kbd>{key}</kbd>
                    ))}
                  </dt>
                  <dd>{does}</dd>
                </>
              ))}
            </dl>
          </Disclosure>
        </div>
      )}
    </Live>
  );
}
