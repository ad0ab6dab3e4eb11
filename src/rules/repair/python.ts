const TOKEN = /[uU]?(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")|True|False|None|[\s\d.eE+\-:,[\]{}()]/sy;
const ESCAPE = /\\(?:x(\p{AHex}{2})|u(\p{AHex}{4})|U(00(?:0\p{AHex}|10)\p{AHex}{4})|(.))/gsu;
const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };
const AS_JSON: Record<string, string> = { True: "true", False: "false", None: "null", "(": "[", ")": "]" };
const JSON_WORD = /true|false|null/y;

/** Longer than any list that an ask may hold in earnest, and short enough for the pattern's stack. */
const MOST_CHARS = 200_000;

function unescaped(text: string): string {
  return text.replace(ESCAPE, (whole, byte?: string, short?: string, long?: string, char = "") => {
    const code = byte ?? short ?? long;
    // Python keeps the backslash of an escape that it does not know.
    return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (ESCAPED[char] ?? whole);
  });
}

/**
 * The JSON for a list, tuple or dict as Python prints it, which is what `str(options)` sends.
 * Null if the text has anything else in it. The result may still be malformed.
 */
export function pythonToJson(text: string): string | null {
  if (text.length > MOST_CHARS) return null;
  const tokens: string[] = [];
  for (let at = 0; at < text.length; ) {
    TOKEN.lastIndex = at;
    JSON_WORD.lastIndex = at;
    const [token, single, double] = TOKEN.exec(text) ?? JSON_WORD.exec(text) ?? [];
    if (token === undefined) return null;
    at += token.length;
    const quoted = single ?? double;
    const json = quoted === undefined ? (AS_JSON[token] ?? token) : JSON.stringify(unescaped(quoted));
    if (json === "]" || json === "}") {
      while (tokens.at(-1)?.trim() === "") tokens.pop();
      if (tokens.at(-1) === ",") tokens.pop();
    }
    tokens.push(json);
  }
  return tokens.join("");
}
