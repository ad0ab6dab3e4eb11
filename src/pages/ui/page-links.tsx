import { useViewer } from "../web.ts";
import { LinkButton } from "./button.tsx";

/** Links to the pages on either side of one that starts at `?from=`. */
export function PageLinks({ from, size, next }: { from: number; size: number; next: number | null }) {
  if (from === 0 && next === null) return null;
  const query = new URLSearchParams(useViewer().here.split("?")[1]);
  const startingAt = (start: number) => {
    query.set("from", String(start));
    return `?${query}`;
  };
  return (
    <div class="actions">
      {from > 0 && <LinkButton href={startingAt(Math.max(from - size, 0))}>Previous page</LinkButton>}
      {next !== null && <LinkButton href={startingAt(next)}>Next page</LinkButton>}
    </div>
  );
}
