import type { JSX, PropsWithChildren } from "hono/jsx";
import { Icon } from "./icon.tsx";

export const classes = (...names: (string | false | undefined)[]): string => names.filter(Boolean).join(" ");

type Toned = PropsWithChildren<{ tone?: "primary" | "danger" | "quiet" }>;

/** Submits its form, unless given another `type`. */
export function Button({ tone, children, ...rest }: Toned & JSX.IntrinsicElements["button"]) {
  return (
    <button type="submit" class={classes("button", tone)} {...rest}>
      {children}
    </button>
  );
}

export function LinkButton({ tone, children, ...rest }: Toned & JSX.IntrinsicElements["a"]) {
  return (
    <a class={classes("button", tone)} {...rest}>
      {children}
    </a>
  );
}

/** Text to be pasted elsewhere, with a button that copies it. `label` names it to a screen reader. */
export function Snippet({ text, label }: { text: string; label: string }) {
  return (
    <div class="snippet">
      <pre>{text}</pre>
      <button type="button" class="button quiet" data-copy aria-label={`Copy ${label}`} title="Copy">
        <Icon name="copy" />
        <Icon name="check" />
      </button>
    </div>
  );
}
