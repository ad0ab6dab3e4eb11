/** Controls but tab and newline, and whatever draws nothing or reorders the text around it. */
const UNSAFE = /[^\P{Cc}\t\n]|[\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Emoji and several scripts need these between their letters. */
const JOINS = /[\u200c\u200d]|[\ufe0e\ufe0f]/u;

function escaped(char: string): string {
  return char
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/** Text that cannot command a terminal or hide part of itself: such characters are spelt out. */
export function safeText(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, (char, at: number, whole: string) => {
    const needed = JOINS.test(char) && whole.charCodeAt(at - 1) > 0x7f && !JOINS.test(whole[at - 2] ?? "");
    return needed ? char : escaped(char);
  });
}

/** The same value to a parser. `JSON.stringify` alone lets C1 controls and direction marks through. */
export function safeJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(UNSAFE, escaped);
}
