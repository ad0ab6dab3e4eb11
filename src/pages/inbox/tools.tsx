import type { OpenFilter, OpenGroup } from "../../records/inbox.ts";
import { Disclosure, Live } from "../ui/panel.tsx";
import { Choices, Chosen, OthersLink } from "./filters.tsx";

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

interface Props {
  filter: OpenFilter;
  /** Null if the inbox is too short to need filters or a list of keys. */
  groups: OpenGroup[] | null;
  routedToOthers: number;
}

export function Tools({ filter, groups, routedToOthers }: Props) {
  if (!groups && routedToOthers === 0) return <Live id="tools" />;
  return (
    <Live id="tools">
      <div class="cluster tools">
        <OthersLink filter={filter} count={routedToOthers} />
        {groups && (
          <>
            <Chosen filter={filter} groups={groups} />
            <Disclosure id="filters" summary="Filter">
              <Choices filter={filter} groups={groups} />
            </Disclosure>
            <Disclosure id="shortcuts" summary="Keys">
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
          </>
        )}
      </div>
    </Live>
  );
}
