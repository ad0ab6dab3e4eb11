const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g;

const digitsOf = (number: string): string => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/** A call's arguments from the model's own text. If parsing would round a number, the person is shown the text. */
export function argumentsFrom(text: string | undefined): unknown {
  if (!text?.trim()) return {};
  try {
    const value: unknown = JSON.parse(text);
    for (const [, number] of text.matchAll(STRING_OR_NUMBER)) {
      if (number && digitsOf(number) !== digitsOf(String(Number(number)))) return text;
    }
    return value;
  } catch {
    return text;
  }
}
