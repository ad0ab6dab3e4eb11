// A tool's schema is an agent's: it may be malformed, refer to itself or to the web, or be very slow to check.
// So the validator gets a copy that holds only what is well formed and quick. The copy is never the stricter.
import { z } from "zod";
import type { Json } from "../../contract/values.ts";
import { longestSafeText } from "./pattern.ts";
import { isJsonObject, type JsonObject, resolveRef } from "./refs.ts";

/** Subschemas times the values that they are checked against. */
const MOST_CHECKS = 100_000;
const MOST_SUBSCHEMAS = 4000;
const MOST_DEPTH = 32;
/** How often a `$ref` is followed inside itself. */
const MOST_REENTRIES = 3;
const MOST_PATTERNS = 32;
const PATTERN_STEPS = 1_000_000;
/** `uniqueItems` compares every pair. */
const MOST_COMPARED = 200;

const TypeName = z.enum(["string", "number", "integer", "boolean", "object", "array", "null"]);
const NUMERIC = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];

/** The keywords that hold no subschema, each with the values that it may have. */
const PLAIN: Record<string, z.ZodType> = {
  type: z.union([TypeName, z.array(TypeName).min(1)]),
  enum: z.array(z.unknown()).min(1),
  const: z.unknown(),
  required: z.array(z.string()),
  dependentRequired: z.record(z.string(), z.array(z.string())),
  multipleOf: z.number().positive(),
  // The validator's other formats are regular expressions that can backtrack.
  format: z.enum(["date", "time", "date-time", "email", "hostname", "ipv4", "uuid"]),
  ...Object.fromEntries([...NUMERIC, ...COUNTS].map((name) => [name, z.number()])),
};

const NEVER_CHECKED = [
  "patternProperties",
  "unevaluatedProperties",
  "unevaluatedItems",
  "additionalItems",
  "contains",
  "dependencies",
  "dependentSchemas",
  "$dynamicRef",
  "$recursiveRef",
];

/** About how much work it is to walk a value once. */
function sizeOf(value: Json): number {
  if (typeof value === "string") return 1 + value.length / 100;
  if (typeof value !== "object" || value === null) return 1;
  return Object.entries(value).reduce((size, [key, inner]) => size + key.length / 100 + sizeOf(inner), 1);
}

class Copier {
  readonly #root: Json;
  readonly #size: number;
  #room: number;
  #patterns = 0;
  /** Counts what was left out, so that a subschema can tell whether its own copy is whole. */
  #omissions = 0;

  constructor(root: Json, value: Json) {
    this.#root = root;
    this.#size = sizeOf(value);
    this.#room = Math.min(MOST_SUBSCHEMAS, MOST_CHECKS / this.#size);
  }

  /** `above` has one entry for each level: the `$ref` that led to it, or null. */
  copy(schema: Json | undefined, above: Json[]): JsonObject | boolean {
    if (!this.#spend(1)) return true;
    if (typeof schema === "boolean") return schema;
    if (!isJsonObject(schema) || above.length > MOST_DEPTH) return this.#omit();
    const copy = this.#plainKeywords(schema);
    const inner = (subschema: Json | undefined) => this.copy(subschema, [...above, null]);
    const each = (subschemas: Json[]) => (this.#spend(subschemas.length) ? subschemas.map(inner) : null);
    const set = (name: string, value: Json) => {
      if (value !== null) copy[name] = value;
    };
    const all: Json[] = [...this.#referred(schema, above), ...this.#pattern(schema)];

    const { properties, additionalProperties, propertyNames, items, prefixItems } = schema;
    if (isJsonObject(properties)) {
      const copies = each(Object.values(properties));
      const names = Object.keys(properties);
      set("properties", copies && Object.fromEntries(copies.map((one, at) => [names[at], one])));
    }
    // Which properties are additional depends on these two.
    if (additionalProperties !== undefined && !schema.patternProperties && (copy.properties || !properties))
      set("additionalProperties", inner(additionalProperties));
    if (propertyNames !== undefined) set("propertyNames", inner(propertyNames));
    const tuple = [prefixItems, items].find(Array.isArray);
    if (tuple) set("prefixItems", each(tuple));
    if (items !== undefined && items !== tuple && (copy.prefixItems || !tuple)) set("items", inner(items));

    if (Array.isArray(schema.allOf)) all.push(...(each(schema.allOf) ?? []));
    if (Array.isArray(schema.anyOf)) set("anyOf", each(schema.anyOf));
    // These three turn a looser subschema into a stricter verdict, so they need whole copies.
    const { oneOf } = schema;
    if (Array.isArray(oneOf)) {
      const [branches, whole] = this.#noting(() => each(oneOf));
      if (branches) all.push({ [whole ? "oneOf" : "anyOf"]: branches });
    }
    for (const name of ["not", "if"].filter((name) => name in schema)) {
      const [condition, whole] = this.#noting(() => inner(schema[name]));
      if (whole) set(name, condition);
    }
    for (const name of ["then", "else"]) if ("if" in copy && name in schema) set(name, inner(schema[name]));
    if (NEVER_CHECKED.some((name) => name in schema)) this.#omit();
    return all.length > 0 ? { ...copy, allOf: all } : copy;
  }

  #omit(): true {
    this.#omissions++;
    return true;
  }

  #spend(cost: number): boolean {
    this.#room -= cost;
    return this.#room >= 0 || !this.#omit();
  }

  #noting<Copy>(make: () => Copy): [copy: Copy, whole: boolean] {
    const before = this.#omissions;
    return [make(), this.#omissions === before];
  }

  #plainKeywords(schema: JsonObject): JsonObject {
    const copy: JsonObject = {};
    for (const [name, allowed] of Object.entries(PLAIN)) {
      const value = schema[name];
      if (value === undefined || !this.#spend(sizeOf(value) / 2)) continue;
      if (allowed.safeParse(value).success) copy[name] = value;
      else this.#omit();
    }
    // OpenAPI 3.0's way to allow null.
    if (schema.nullable === true && copy.type) copy.type = [copy.type, "null"].flat();
    if (schema.uniqueItems === true) {
      if (this.#size <= MOST_COMPARED && this.#spend(this.#size / 10)) copy.uniqueItems = true;
      else this.#omit();
    }
    return copy;
  }

  #referred({ $ref }: JsonObject, above: Json[]): Json[] {
    if ($ref === undefined || !this.#spend(sizeOf($ref))) return [];
    const follows = above.filter((ref) => ref === $ref).length < MOST_REENTRIES;
    return [this.copy(follows ? resolveRef(this.#root, $ref) : undefined, [...above, $ref])];
  }

  #pattern({ pattern }: JsonObject): Json[] {
    if (pattern === undefined) return [];
    this.#omit();
    if (typeof pattern !== "string" || this.#patterns++ >= MOST_PATTERNS || !this.#spend(3)) return [];
    const maxLength = longestSafeText(pattern, PATTERN_STEPS / this.#size);
    return maxLength > 0 ? [{ if: { minLength: maxLength + 1 }, else: { pattern } }] : [];
  }
}

/** As much of a schema as can be checked quickly against this value, with its local references inlined. */
export const boundedSchema = (schema: Json, value: Json): JsonObject | boolean =>
  new Copier(schema, value).copy(schema, []);
