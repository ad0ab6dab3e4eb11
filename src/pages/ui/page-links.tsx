import { LinkButton } from "./button.tsx";

/** Links to the pages on either side of one that starts at `?from=`. */
export function PageLinks({ from, size, next }: { from: number; size: number; next: number | null }) {
  if (from === 0 && next === null) return null;
  return (
    <div class="actions">
      {from > 0 && <LinkButton href={`?from=${Math.max(from - size, 0)}`}>Previous page</LinkButton>}
      {next !== null && <LinkButton href={`?from=${next}`}>Next page</LinkButton>}
    </div>
  );
}
