import { relativeTime } from "../../rules/card/time.ts";

export function Time({ at, due }: { at: string | number; due?: boolean }) {
  const date = new Date(at);
  return (
    <time datetime={date.toISOString()} data-due={due || undefined}>
      {relativeTime(date.getTime(), Date.now(), due)}
    </time>
  );
}
