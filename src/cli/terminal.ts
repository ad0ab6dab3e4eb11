import { safeJson, safeText } from "../rules/visible.ts";

export { safeJson, safeText };

export function oneLine(text: string, maxChars = Number.POSITIVE_INFINITY): string {
  const chars = [...safeText(text).replace(/\s+/g, " ").trim()];
  return chars.length > maxChars ? `${chars.slice(0, maxChars - 1).join("")}…` : chars.join("");
}

function write(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => (error ? reject(error) : resolve()));
  });
}

/** A result, on standard output. It resolves once the text has left this process. */
export function print(text: string): Promise<void> {
  return write(`${safeText(text)}\n`);
}

export function printJson(value: unknown): Promise<void> {
  return write(`${safeJson(value)}\n`);
}

/** Progress, on standard error. */
export function progress(text: string): void {
  process.stderr.write(`${safeText(text)}\n`);
}

export { messageOf } from "../client/errors.ts";
