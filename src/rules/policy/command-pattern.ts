import { parse } from "unbash";
import { anyOf, type Budget, type Match, STEP, type Wildcard, wildcard } from "./match.ts";
import type { Piece } from "./shell.ts";
import { baseName, isOption, type Word } from "./words.ts";

/** The value of a `command` condition. */
export interface CommandPattern {
  words: Wildcard[];
  /** It ends in `*`, so any further words may follow. */
  open: boolean;
  /** Its first word without a folder, in lower case. */
  program: Wildcard;
}

/** Null unless the pattern is one simple command, since nothing else can match a piece. */
export function patternWords(pattern: string): string[] | null {
  if (/^[\w \t*./:=@%+,~-]*$/.test(pattern)) return pattern.trim().split(/[ \t]+/);
  // The parser is slow to start, and a policy can hold thousands of patterns.
  const words = pattern.split(" ");
  if (words.every((word) => /^([\w*./:@%+,-]+|'[^']*'|"[^"$`\\]*")$/.test(word)))
    return words.map((word) => (word[0] === "'" || word[0] === '"' ? word.slice(1, -1) : word));
  const { commands, errors } = parse(pattern);
  const command = commands.length === 1 && !errors?.length ? commands[0]?.command : undefined;
  if (command?.type !== "Command" || !command.name || command.prefix.length + command.redirects.length > 0)
    return null;
  return [command.name, ...command.args].map((word) => (word.type === "Word" ? word.value : word.text));
}

export function readPattern(pattern: string): CommandPattern | null {
  const words = patternWords(pattern);
  if (!words) return null;
  const open = words.at(-1) === "*";
  const program = wildcard(baseName(words[0] ?? "").toLowerCase());
  return { words: (open ? words.slice(0, -1) : words).map(wildcard), open, program };
}

const isAnyWord = (pattern: Wildcard) => pattern.length === 2 && pattern[0] === "" && pattern[1] === "";

function matchWord(pattern: Wildcard, word: Word, budget: Budget): Match {
  if (isAnyWord(pattern)) return "yes";
  if (word.kind === "one") return "maybe";
  const match = budget.fits(pattern, word.text);
  return match === "no" && word.kind === "tilde" && /^(\/|$|\w+=)/.test(pattern[0] ?? "") ? "maybe" : match;
}

/** Compares the pattern from its word `from` with the command from its word `at`. */
function matchFrom(pattern: CommandPattern, from: number, words: Word[], at: number, budget: Budget): Match {
  let result: Match = "yes";
  let next = at;
  for (let index = from; index < pattern.words.length; index++) {
    const word = words[next++];
    if (!word) return "no";
    if (word.kind === "many" || word.kind === "glob" || !budget.spend(STEP)) return "maybe";
    const match = matchWord(pattern.words[index] ?? [], word, budget);
    if (match === "no") return match;
    if (match === "maybe") result = match;
  }
  if (pattern.open) return result;
  for (; next < words.length; next++) {
    // Words that expand to nothing would leave a match.
    if (words[next]?.kind !== "many") return "no";
    result = "maybe";
    if (!budget.spend(STEP)) break;
  }
  return result;
}

/** For `allow`: the piece's own words, as they stand. */
export function matchPlainly(pattern: CommandPattern, piece: Piece, budget: Budget): Match {
  return piece.words.length === 0 ? "no" : matchFrom(pattern, 0, piece.words, 0, budget);
}

/** For `ask` and `deny`: whatever the piece runs, under any folder and inside any wrapper. */
export function matchThrough(pattern: CommandPattern, piece: Piece, budget: Budget): Match {
  const own = matchCommand(pattern, piece.words, budget);
  if (own === "yes" || piece.wrapped.length === 0) return own;
  const inner = anyOf(piece.wrapped, (words) => matchCommand(pattern, words, budget));
  return inner === "no" ? own : inner;
}

const programs = new WeakMap<Word, string>();

/** In lower case, since macOS finds a program whatever its case. */
function programOf(word: Word): string {
  const known = programs.get(word);
  if (known !== undefined) return known;
  const program = baseName(word.text).toLowerCase();
  programs.set(word, program);
  return program;
}

function matchCommand(pattern: CommandPattern, words: Word[], budget: Budget): Match {
  const first = words[0];
  if (!first) return "no";
  if (pattern.words.length === 0) return "yes";
  if (first.kind !== "plain" && first.kind !== "tilde") return "maybe";
  const program = budget.fits(pattern.program, programOf(first));
  if (program !== "yes") return program;
  const match = matchFrom(pattern, 1, words, 1, budget);
  return match === "no" && matchesPastOptions(pattern, words, budget) ? "maybe" : match;
}

/** `git -C app push` may be `git push`: only git knows which of its options take a value. */
function matchesPastOptions(pattern: CommandPattern, words: Word[], budget: Budget): boolean {
  if (pattern.words.length < 2) return false;
  for (let at = 1; at < words.length; at++) {
    const [before, skipped] = [words[at - 1], words[at]];
    if (!skipped || !(isOption(skipped) || (at > 1 && before && isOption(before)))) return false;
    if (skipped.kind === "many" || matchFrom(pattern, 1, words, at + 1, budget) !== "no") return true;
  }
  return false;
}
