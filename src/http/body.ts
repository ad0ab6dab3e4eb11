import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Problem } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import { within } from "../storage/timing.ts";

function withBodyFrom(request: Request, reader: ReadableStreamDefaultReader): Request {
  const source: UnderlyingSource = {
    async pull(stream) {
      const { done, value } = await reader.read();
      if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: () => reader.cancel(),
  };
  // No reading ahead: workerd allows a request's body one pending read at a time.
  return new Request(request, { body: new ReadableStream(source, { highWaterMark: 0 }) });
}

export function tooLarge(maxSize: number): Problem {
  return new Problem(
    "too_large",
    `The body is over the limit of ${maxSize / 1024 / 1024} MiB. Send less, or link to the rest.`,
  );
}

/** A request's body, refused as soon as it is known to be too large and never buffered past that. */
export async function readBody(c: Context, maxSize: number = limits.bodyBytes): Promise<Uint8Array> {
  // The library keeps its lock on a chunked body that it refuses. So it reads through a stream of its
  // own, and `discardBody` gets another for the rest.
  const { raw } = c.req;
  const reader = raw.headers.has("Content-Length") ? undefined : raw.body?.getReader();
  if (reader) c.req.raw = withBodyFrom(raw, reader);
  const onError = () => {
    if (reader) c.req.raw = withBodyFrom(raw, reader);
    throw tooLarge(maxSize);
  };
  await bodyLimit({ maxSize, onError })(c, async () => {});
  return c.req.raw.bytes();
}

const MOST_DISCARDED = 16 * limits.bodyBytes;
const IDLE_MS = 250;

/**
 * A client that is still sending sees a reset, and not the refusal, unless what it sends is read.
 * One that has stopped, or that declared a body and sends none, is waiting for the refusal.
 */
export async function discardBody({ body }: Request): Promise<void> {
  if (!body || body.locked) return;
  const reader = body.getReader();
  try {
    for (let size = 0; size <= MOST_DISCARDED; ) {
      const chunk = await within(IDLE_MS, reader.read(), null);
      if (!chunk || chunk.done) break;
      size += chunk.value.length;
    }
    await reader.cancel();
  } catch {
    // The client has gone.
  }
}
