import { Problem } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";

function tooLarge(limit: number): Problem {
  return new Problem(
    "too_large",
    `The body is over the limit of ${limit / 1024 / 1024} MiB. Send less, or link to the rest.`,
  );
}

/** A request's body, refused as soon as it is known to be too large and never buffered past that. */
export async function readBody(request: Request, limit: number = limits.bodyBytes): Promise<Uint8Array> {
  const declared = request.headers.get("Content-Length");
  if (declared !== null) {
    if (Number(declared) > limit) throw tooLarge(limit);
    return request.bytes();
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const MOST_DISCARDED = 16 * limits.bodyBytes;

/** A client that is still sending sees a reset, and not the refusal, unless what it sends is read. */
export async function discardBody({ body }: Request): Promise<void> {
  if (!body || body.locked) return;
  let size = 0;
  try {
    for await (const chunk of body) {
      size += chunk.length;
      if (size > MOST_DISCARDED) return;
    }
  } catch {
    // The client has gone.
  }
}
