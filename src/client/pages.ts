import type { Page } from "../contract/values.ts";

/** Every item of a list, newest first: `for await (const ask of everyItem((cursor) => hp.asks.list({ cursor })))`. */
export async function* everyItem<Item>(read: (cursor?: string) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    yield* page.items;
    cursor = page.next ?? undefined;
  } while (cursor);
}
