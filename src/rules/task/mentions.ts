const NAME_CHARACTER = /[\p{L}\p{N}_-]/u;

/** Whether the text holds `@name` as a whole word: not in an address, and not the start of a longer name. */
export function mentions(text: string, name: string): boolean {
  const haystack = text.toLowerCase();
  const needle = `@${name.toLowerCase()}`;
  for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + 1)) {
    const neighbours = (haystack[at - 1] ?? "") + (haystack[at + needle.length] ?? "");
    if (!NAME_CHARACTER.test(neighbours)) return true;
  }
  return false;
}

const MENTION = /(?<![\p{L}\p{N}_-])@([\p{L}\p{N}_][\p{L}\p{N}_-]{0,79})(?![\p{L}\p{N}_/-])/gu;
const NAMES_REPORTED = 20;

/** The `@names` in the text that are none of these. */
export function otherMentions(text: string, known: string[]): string[] {
  const others = [...text.matchAll(MENTION)].flatMap(({ 1: word = "", index }) => {
    const isKnown = (name: string) => mentions(text.slice(index, index + name.length + 2), name);
    return known.some(isKnown) ? [] : word;
  });
  return [...new Set(others)].slice(0, NAMES_REPORTED);
}
