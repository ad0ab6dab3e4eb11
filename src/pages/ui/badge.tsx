import type { PropsWithChildren } from "hono/jsx";
import { classes } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";

export type Tone = "good" | "warn" | "danger" | "info";

export function Badge({ tone, icon, children }: PropsWithChildren<{ tone?: Tone; icon?: IconName }>) {
  return (
    <span class={classes("badge", tone)}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

const HUES = 6;

/** An initial on a colour that is always the same for one name. People are round, and agents square. */
export function Avatar({ name, person }: { name: string; person?: boolean }) {
  const hue = [...name].reduce((sum, char) => (sum * 31 + (char.codePointAt(0) ?? 0)) % 9973, 0) % HUES;
  const initial = /[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase() ?? "·";
  return (
    <span
      class={classes("avatar", `hue-${hue}`, person && "person")}
      data-initial={initial}
      aria-hidden="true"
    />
  );
}
