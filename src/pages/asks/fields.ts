// A card's editor as the server reads it, and the way back from an edit to what was typed.
import type { ToolCall } from "../../contract/ask-request.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import type { Json } from "../../contract/values.ts";
import { readableJson } from "../../rules/card/exact.ts";
import { editIn, type FormReader, fieldsOf, textOf } from "../../rules/card/fields.ts";
import { WORDS } from "../../rules/card/words.ts";
import { canonicalJson, parseJsonText } from "../../rules/json.ts";
import { own } from "../../rules/schema/refs.ts";

export const formReader: FormReader = {
  refusal: (path, word) => invalid(path.join("."), WORDS[word]),
  json(text, field) {
    try {
      return parseJsonText(text, { field }) as Json;
    } catch (error) {
      if (!(error instanceof Problem && error.code === "malformed_json")) throw error;
      throw invalid(field.join("."), error.message);
    }
  },
};

/** What was typed to make an edit: in the fields if they can say all of it, and otherwise as JSON. */
export function typedForEdit(edited: Json, tool: ToolCall): [name: string, text: string][] {
  const inFields = fieldsOf(tool).flatMap(({ name, type, path, original }): [string, string][] => {
    const text = textOf(type, path.reduce<Json | undefined>(own, edited));
    return text === original ? [] : [[name, text]];
  });
  const asJson: [string, string][] = [["arguments", readableJson(edited)]];
  try {
    const same =
      canonicalJson(editIn(new URLSearchParams(inFields), tool, formReader)) === canonicalJson(edited);
    return same ? inFields : asJson;
  } catch (error) {
    if (error instanceof Problem) return asJson;
    throw error;
  }
}
