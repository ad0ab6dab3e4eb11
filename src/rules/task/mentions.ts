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
