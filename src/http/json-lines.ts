/** Streams the items one to a line, fetching more only as the client reads. */
export function jsonLines(items: AsyncIterable<unknown> | unknown[], filename: string): Response {
  const encoder = new TextEncoder();
  const iterator = Array.isArray(items) ? items.values() : items[Symbol.asyncIterator]();
  const stream = new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(`${JSON.stringify(value)}\n`));
    },
  });
  const headers = {
    "Content-Type": "application/jsonl; charset=utf-8",
    "Content-Disposition": `attachment; filename="${filename}"`,
    "Cache-Control": "no-store",
  };
  return new Response(stream, { headers });
}
