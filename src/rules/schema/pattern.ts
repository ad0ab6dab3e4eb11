const LONGEST_PATTERN = 256;
const LONGEST_TEXT = 1000;

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/**
 * The longest text that a backtracking engine can match against the pattern in about `steps`. Each repeat
 * multiplies the work by the text's length, and each alternative doubles it. Zero if there is no such bound.
 */
export function longestSafeText(pattern: string, steps: number): number {
  if (pattern.length > LONGEST_PATTERN || /\\[1-9k]/.test(pattern) || !compiles(pattern)) return 0;
  const shape = pattern.replace(/\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]/gs, "x").replaceAll("(?:", "(");
  // A lookaround, or a group that repeats.
  if (/\(\?|\)[*+{]/.test(shape)) return 0;
  const count = (part: RegExp) => shape.match(part)?.length ?? 0;
  const anchored = shape.startsWith("^") && !shape.includes("|");
  const repeats = count(/[*+]|\{\d+,/g) + (anchored ? 0 : 1);
  const room = steps / 2 ** count(/[|?]/g);
  return room < 1 ? 0 : Math.min(LONGEST_TEXT, Math.floor(room ** (1 / Math.max(repeats, 1))));
}
