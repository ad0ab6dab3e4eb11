/** A word with its case and separators removed, so that `allow_skip` and `AllowSkip` are `allowSkip`. */
export function folded(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, "");
}

const KEY_CHARS_SHOWN = 64;

/** A caller's key as a message may show it: short, and on one line. */
export function shownKey(key: string): string {
  const short = key.length > KEY_CHARS_SHOWN ? `${key.slice(0, KEY_CHARS_SHOWN)}…` : key;
  return short.toWellFormed().replace(/\p{Cc}/gu, "\uFFFD");
}

export const TOOL = ["tool", "toolCall"] as const;
export const LOOSE_ARGUMENTS = ["arguments", "args", "toolArguments", "toolArgs", "toolInput"] as const;
export const TOOL_SCHEMA = ["schema", "inputSchema", "argsSchema", "jsonSchema"] as const;

const VERBATIM = new Set([...TOOL, ...LOOSE_ARGUMENTS, "metadata"].map(folded));

/** Whether this field of a body holds JSON that is passed on exactly as it was sent. */
export function carriesVerbatimJson(key: string): boolean {
  return VERBATIM.has(folded(key));
}

/** Whether this path in a body leads into a tool's schema. */
export function isInToolSchema([outer = "", inner = ""]: string[]): boolean {
  const isAmong = (names: readonly string[], key: string) => names.map(folded).includes(folded(key));
  return isAmong(TOOL, outer) && isAmong(TOOL_SCHEMA, inner);
}
