import { Written } from "../text/prose.tsx";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/field.tsx";
import { useBudget } from "../web.ts";
import type { CardProps } from "./card-form.tsx";

/** In the same form as Approve: each button approves too, with the comment. */
export function Offers({ card: { remembering }, typed }: Omit<CardProps, "ask">) {
  // A standing approval is made only from a call and an offer that can both be read whole.
  if (!remembering || useBudget().cuts > 0) return null;
  const options = remembering.durations.map(({ value, label }): [string, string] => [String(value), label]);
  return (
    <fieldset class="offers">
      <legend class="hint">{remembering.title}</legend>
      <Select
        label={remembering.durationLabel}
        hideLabel
        name="for"
        options={options}
        value={typed?.get("for") ?? undefined}
      />
      {remembering.offers.map(({ id, label }) => (
        <Button name="remember" value={id}>
          <span>
            <Written text={label} />
          </span>
        </Button>
      ))}
    </fieldset>
  );
}
