import type { Readable } from "node:stream";

/** A stream's lines, split at line feeds alone. `readline` also splits at U+2028, which a JSON string may hold. */
export async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of stream.setEncoding("utf8") as AsyncIterable<string>) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  if (unfinished !== "") yield unfinished;
}
