import { limits } from "../../contract/limits.ts";
import type { Named, Page, PageQuery } from "../../contract/values.ts";
import { everyItem } from "../../records/paging.ts";
import { LinkButton } from "../ui/button.tsx";
import { useViewer } from "../web.ts";

/** For lists that people keep, which are short: members, agents, keys. */
export async function whole<Item>(list: (query: PageQuery) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of everyItem((cursor) => list({ cursor, limit: limits.pageSize }))) items.push(item);
  return items;
}

export const byName = <Item extends { name: string }>(items: Item[]): Item[] =>
  items.toSorted((a, b) => a.name.localeCompare(b.name));

export const optionsOf = (list: Named[]) => byName(list).map(({ id, name }): [string, string] => [id, name]);

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Links to the next page and back to the first, which keep the rest of the query. */
export function Pager({ next }: { next: string | null }) {
  const { pathname, searchParams } = new URL(useViewer().here, "https://here.invalid");
  const paged = searchParams.has("cursor");
  searchParams.delete("cursor");
  if (!paged && !next) return null;
  const older = new URLSearchParams([...searchParams, ["cursor", next ?? ""]]);
  return (
    <div class="actions">
      {paged && <LinkButton href={`${pathname}?${searchParams}`}>Newest</LinkButton>}
      {next && <LinkButton href={`${pathname}?${older}`}>Older</LinkButton>}
    </div>
  );
}
