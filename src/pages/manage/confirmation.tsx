import type { Child } from "hono/jsx";
import { Problem } from "../../contract/errors.ts";
import { fingerprint } from "../../rules/ids.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";

/** Something that a person should know before a form takes effect. */
export interface Warning {
  /** What they would be agreeing to. If it differs when they confirm, they are asked again. */
  about: unknown;
  text: Child;
}

const tokenOf = (warnings: Warning[]): string =>
  fingerprint(JSON.stringify(warnings.map(({ about }) => about)), 16);

export class Unconfirmed extends Problem {
  readonly warnings: Warning[];
  readonly button: string;

  constructor(warnings: Warning[], button: string) {
    super("invalid", "This needs a confirmation.");
    this.warnings = warnings;
    this.button = button;
  }
}

/** Turns the form back with its warnings, unless it was sent by the button that confirms them. */
export function requireConfirmation(
  form: URLSearchParams,
  warnings: Warning[],
  button = "Save anyway",
): void {
  if (warnings.length > 0 && form.get("confirmed") !== tokenOf(warnings))
    throw new Unconfirmed(warnings, button);
}

export function Confirmation({ of: { warnings, button } }: { of: Unconfirmed }) {
  return (
    <Notice tone="warn">
      <div class="stack" role="alert">
        {warnings.map(({ text }) => (
          <p>{text}</p>
        ))}
        <p>Nothing has been saved yet.</p>
        <div class="actions">
          <Button tone="danger" name="confirmed" value={tokenOf(warnings)}>
            {button}
          </Button>
        </div>
      </div>
    </Notice>
  );
}
