import { download } from "./download.ts";

export function jsonLines(items: AsyncIterable<unknown> | unknown[], filename: string): Response {
  async function* lines() {
    for await (const item of items) yield `${JSON.stringify(item)}\n`;
  }
  return download(lines(), "application/jsonl", filename);
}
