import { type OutputUnit, validate } from "@cfworker/json-schema";
import type { FieldError } from "../../contract/errors.ts";
import type { Json } from "../../contract/values.ts";
import { shownKey } from "../repair/spellings.ts";
import { boundedSchema } from "./bounded.ts";

const FAULTS_SHOWN = 10;
const MESSAGE_CHARS = 300;

/** Each of these says only that a subschema failed, and that subschema's own error follows it. */
const WRAPPERS = /^(properties|additionalProperties|propertyNames|items|prefixItems|allOf|anyOf|if)$/;

function wording({ keyword, error }: OutputUnit): string {
  if (keyword === "false") return "The tool takes no such argument. Remove it.";
  if (keyword === "pattern") return "This does not match the pattern in the tool's schema.";
  const plain = error
    .replace(/^Instance type "\w+" is invalid\. Expected/, "Must be of type")
    .replace(/^Instance does not match any of/, "Must be one of")
    .replace(/^Instance does not have required property/, "The tool requires")
    .replace(/^Instance/, "This");
  return plain.length > MESSAGE_CHARS ? `${plain.slice(0, MESSAGE_CHARS).toWellFormed()}…` : plain;
}

function pathOf({ instanceLocation }: OutputUnit): string {
  const keys = instanceLocation.split("/").slice(1);
  const plain = keys.map((key) => shownKey(decodeURI(key).replaceAll("~1", "/").replaceAll("~0", "~")));
  return ["arguments", ...plain].join(".");
}

function errorsIn(args: Json, schema: Json): OutputUnit[] {
  try {
    return validate(args, boundedSchema(schema, args), "2020-12", {}, false).errors;
  } catch (error) {
    // The validator cannot name a key that holds half a surrogate pair.
    if (error instanceof URIError) return [];
    throw error;
  }
}

/** Where a call's arguments break its tool's schema: the first fault at each place. */
export function schemaFaults(args: Json, schema: Json): FieldError[] {
  const faults = new Map<string, FieldError>();
  for (const error of errorsIn(args, schema)) {
    if (faults.size === FAULTS_SHOWN) break;
    if (!WRAPPERS.test(error.keyword) && !faults.has(error.instanceLocation))
      faults.set(error.instanceLocation, { path: pathOf(error), message: wording(error) });
  }
  return [...faults.values()];
}
