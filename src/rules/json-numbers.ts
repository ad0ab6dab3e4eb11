import { type JSONPath, visit } from "jsonc-parser";
import { invalid } from "../contract/errors.ts";
import { survivesParsing } from "./exact-number.ts";
import { carriesVerbatimJson, isInToolSchema, shownKey } from "./repair/spellings.ts";

const PATH_CHARS = 256;

/**
 * A person must approve the number that the agent sent, and parsing rounds some silently.
 * `text` is valid JSON; `field` and `bodyAt` place it in a request body.
 */
export function refuseChangedNumbers(
  text: string,
  field: readonly string[],
  bodyAt: readonly string[],
): void {
  const onLiteralValue = (value: unknown, offset: number, length: number, pathOf: () => JSONPath) => {
    if (typeof value !== "number" || survivesParsing(text.slice(offset, offset + length), value)) return;
    const inDocument = pathOf();
    if (!bodyAt.every((key, index) => inDocument[index] === key)) return;
    const path = [...field, ...inDocument.slice(bodyAt.length)].map((key) => shownKey(String(key)));
    // Schemas often give the largest 64-bit integer as a bound, and nobody approves a bound.
    if (!carriesVerbatimJson(path[0] ?? "") || isInToolSchema(path)) return;
    throw invalid(
      path.join(".").slice(0, PATH_CHARS).toWellFormed(),
      "This number is too large or too precise to be read from JSON unchanged. Send it as a string.",
    );
  };
  visit(text, {
    onLiteralValue: (value, offset, length, _line, _column, pathOf) =>
      onLiteralValue(value, offset, length, pathOf),
  });
}
