import type { Child, PropsWithChildren } from "hono/jsx";
import type { Tone } from "./badge.tsx";
import { classes } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";
import { Time } from "./time.tsx";

export const Feed = ({ children }: PropsWithChildren) => <ol class="feed">{children}</ol>;

interface Props {
  icon: IconName;
  tone?: Tone;
  at: string;
  /** Who did what. */
  title: Child;
}

export function FeedItem({ icon, tone, at, title, children }: PropsWithChildren<Props>) {
  return (
    <li>
      <span class={classes("mark", tone)}>
        <Icon name={icon} />
      </span>
      <div>
        <p>
          <bdi>{title}</bdi>{" "}
          <span class="hint">
            ·&nbsp;
            <Time at={at} />
          </span>
        </p>
        {children}
      </div>
    </li>
  );
}

/** What a person or an agent wrote. */
export const Bubble = ({ children }: PropsWithChildren) => (
  <p class="bubble written" dir="auto">
    {children}
  </p>
);
