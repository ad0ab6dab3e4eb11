import { everyItem, type Holdpoint } from "../client/index.ts";
import type { Member } from "../contract/access.ts";
import { limits } from "../contract/limits.ts";
import type { Page } from "../contract/values.ts";

export async function allMembers(client: Holdpoint): Promise<Member[]> {
  const members: Member[] = [];
  const fetchPage = (cursor?: string) =>
    client.request<Page<Member>>("GET", "/v1/members", { query: { cursor, limit: limits.pageSize } });
  for await (const member of everyItem(fetchPage)) members.push(member);
  return members;
}

/** The one with this id, or else this name in any case. */
export function named<Item extends { id: string; name: string }>(
  items: Item[],
  given: string,
  noun: string,
): Item {
  const byId = items.filter(({ id }) => id === given.trim());
  const byName = items.filter(({ name }) => name.toLowerCase() === given.trim().toLowerCase());
  const [found, ...others] = byId.length > 0 ? byId : byName;
  if (!found) throw new Error(`No ${noun} has the name or id ${JSON.stringify(given)}.`);
  if (others.length === 0) return found;
  const ids = byName.map(({ id }) => id).join(", ");
  throw new Error(`${byName.length} ${noun}s are called ${JSON.stringify(given)}. Give an id: ${ids}.`);
}
