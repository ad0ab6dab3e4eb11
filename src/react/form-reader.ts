import type { FormReader } from "../rules/card/fields.ts";
import { survivesParsing } from "../rules/exact-number.ts";
import { Failure } from "./failure.ts";

const STRING_OR_NUMBER = /"(?:\\.|[^"\\])*"|(\d[\d.eE+-]*)/g;

export const formReader: FormReader = {
  refusal: (path, word) => new Failure(word, path.slice(1).join(".")),
  json(text, path) {
    let value: ReturnType<FormReader["json"]>;
    try {
      value = JSON.parse(text);
    } catch {
      throw this.refusal(path, "edit.notJson");
    }
    // The server would get the rounded number, and so could not refuse it.
    for (const [, number] of text.matchAll(STRING_OR_NUMBER))
      if (number && !survivesParsing(number, Number(number))) throw this.refusal(path, "edit.inexact");
    return value;
  },
};
