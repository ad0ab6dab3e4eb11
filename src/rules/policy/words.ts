import type { Word as ParsedWord, WordPart } from "unbash";

/** A word of a command, as far as it can be known before the shell runs. */
export interface Word {
  /** Without its quotes. An expansion stands as it was written. */
  text: string;
  /**
   * `plain` is exactly `text`. `tilde` starts in a home folder. `one` is a single word that holds an
   * expansion. `glob` is the names of any files that fit it. `many` is any number of any words.
   */
  kind: "plain" | "tilde" | "one" | "glob" | "many";
}

export const plain = (text: string): Word => ({ text, kind: "plain" });

/** Words that something else supplies when the command runs. */
export const UNKNOWN: Word = { text: "$…", kind: "many" };

const KINDS: Word["kind"][] = ["plain", "tilde", "glob", "one", "many"];

function kindOf(part: WordPart): Word["kind"] {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return "plain";
    case "AnsiCQuoted":
      // Bash ends the text at a NUL, and reads other bytes by its locale.
      return /^[\t\n -~]*$/.test(part.value) ? "plain" : "one";
    case "DoubleQuoted":
    case "LocaleString": {
      const expansions = part.parts.filter(({ type }) => type !== "Literal");
      // Even in quotes, "$@" and "${list[@]}" give several words.
      if (expansions.some(({ type, text }) => type !== "CommandExpansion" && text.includes("@")))
        return "many";
      return expansions.length > 0 || part.type === "LocaleString" ? "one" : "plain";
    }
    case "ProcessSubstitution":
      return "one";
    case "Glob":
      return part.kind === "bracket" && part.parts.some((inner) => kindOf(inner) !== "plain")
        ? "many"
        : "glob";
    default:
      return "many";
  }
}

const SIMPLE = /^(?:[\w./:=@%+,-]+|\$\w+|'[^']*'|"[^"$`\\]*")$/;

/** Most words are, and asking the parser for a word's parts makes it read the word again. */
export const isSimple = (word: ParsedWord): boolean => SIMPLE.test(word.text);

export function readWord(word: ParsedWord): Word {
  if (isSimple(word)) {
    const { text } = word;
    if (text[0] === "$") return { text, kind: "many" };
    return plain(text[0] === "'" || text[0] === '"' ? text.slice(1, -1) : text);
  }
  const kinds = new Set(word.parts?.map(kindOf));
  if (/^~|^\w+\+?=(.*:)?~/s.test(word.text)) kinds.add("tilde");
  if (kinds.has("glob") && kinds.has("one")) kinds.add("many");
  // Bash expands braces before it reads anything else, in more shapes than a parser marks.
  if (word.text.includes("{") && hasBareBraces(word)) kinds.add("many");
  return { text: word.value, kind: KINDS.findLast((kind) => kinds.has(kind)) ?? "plain" };
}

function hasBareBraces(word: ParsedWord): boolean {
  const bare = word.parts?.map((part) => (part.type === "Literal" || part.type === "Glob" ? part.text : "_"));
  const text = bare?.join("") ?? word.text;
  const open = text.indexOf("{");
  return open >= 0 && /,|\.\./.test(text.slice(open, Math.max(open, text.lastIndexOf("}"))));
}

/** A program's name without its folder. */
export const baseName = (program: string): string => program.slice(program.lastIndexOf("/") + 1);

export const isOption = (word: Word): boolean => word.text.startsWith("-") && word.text !== "-";
