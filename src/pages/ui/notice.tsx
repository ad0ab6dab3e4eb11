import type { PropsWithChildren } from "hono/jsx";
import type { Tone } from "./badge.tsx";
import { Icon, type IconName } from "./icon.tsx";

const ICONS = { good: "check", warn: "alert", danger: "alert", info: "info" } as const;

export function Notice({
  tone = "info",
  icon,
  children,
}: PropsWithChildren<{ tone?: Tone; icon?: IconName }>) {
  return (
    <div class={`notice ${tone}`} role={tone === "danger" ? "alert" : undefined}>
      <Icon name={icon ?? ICONS[tone]} />
      <div>{children}</div>
    </div>
  );
}

export function Empty({
  title,
  icon = "check",
  children,
}: PropsWithChildren<{ title: string; icon?: IconName }>) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <p class="label">{title}</p>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}
