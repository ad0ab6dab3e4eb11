/** A line of a longer secret is masked alone only if it is too long to be ordinary text. */
const TELLING_LINE_CHARS = 16;

/** One character for each byte, so that output which is not text passes through unchanged. */
const bytewise = (text: string): string => Buffer.from(text).toString("latin1");

function spellings(secret: string): string[] {
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= TELLING_LINE_CHARS);
  const encoded = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
  return [secret, secret.trim(), ...encoded, ...lines].filter(Boolean).map(bytewise);
}

/** Replaces secrets in a stream, however it is cut. Only what may be the start of one is held back. */
export class SecretMask {
  readonly #secrets: string[];
  #held = "";
  /** How much of what is held lies under a mask that has already been written. */
  #covered = 0;

  constructor(secrets: string[]) {
    this.#secrets = [...new Set(secrets.flatMap(spellings))];
  }

  write(chunk: Buffer): Buffer {
    if (this.#secrets.length === 0) return chunk;
    const text = this.#held + chunk.toString("latin1");
    return this.#release(text, Math.min(...this.#secrets.map((secret) => unfinishedFrom(text, secret))));
  }

  end(): Buffer {
    return this.#release(this.#held, this.#held.length);
  }

  #release(text: string, upTo: number): Buffer {
    const found: [start: number, end: number][] = [];
    for (const secret of this.#secrets) {
      for (let at = text.indexOf(secret); at >= 0 && at < upTo; at = text.indexOf(secret, at + 1)) {
        found.push([at, at + secret.length]);
      }
    }
    let masked = "";
    let done = this.#covered;
    for (const [start, end] of found.sort(([a], [b]) => a - b)) {
      if (start >= done) masked += `${text.slice(done, start)}***`;
      done = Math.max(done, end);
    }
    this.#held = text.slice(upTo);
    this.#covered = Math.max(0, done - upTo);
    return Buffer.from(masked + text.slice(done, upTo), "latin1");
  }
}

/** Where the text ends in the start of the secret, or else its length. */
function unfinishedFrom(text: string, secret: string): number {
  const first = secret.charAt(0);
  for (
    let at = text.indexOf(first, text.length - secret.length + 1);
    at >= 0;
    at = text.indexOf(first, at + 1)
  ) {
    if (secret.startsWith(text.slice(at))) return at;
  }
  return text.length;
}
