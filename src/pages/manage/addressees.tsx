import type { Child } from "hono/jsx";
import { GUEST } from "../../contract/route.ts";
import type { Addressee } from "../../rules/ask/routing.ts";
import { Choice } from "../ui/field.tsx";
import { Group } from "./controls.tsx";

interface Props {
  legend: string;
  hint?: Child;
  name: string;
  choices: Addressee[];
  ticked: string[];
}

/** One that is ticked stays listed even if it does not exist, so that saving does not drop it unseen. */
export function AddresseeChoices({ legend, hint, name, choices, ticked }: Props) {
  const missing = ticked.filter((id) => !choices.some((choice) => choice.id === id));
  return (
    <Group legend={legend} hint={hint}>
      <div class="addressees">
        {missing.map((id) => (
          <Choice label={id} mark={<span class="hint">Does not exist</span>} name={name} value={id} checked />
        ))}
        {choices.map(({ id, name: label, isGroup }) => (
          <Choice
            label={id === GUEST ? "The guest" : label}
            hint={id === GUEST ? "The customer whom the ask names, if it names one." : undefined}
            mark={isGroup && <span class="hint">Group</span>}
            name={name}
            value={id}
            checked={ticked.includes(id)}
          />
        ))}
      </div>
    </Group>
  );
}
