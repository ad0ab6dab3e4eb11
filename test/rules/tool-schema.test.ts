import { describe, expect, it } from "vitest";
import { z } from "zod";
import { sendableDetails } from "../../src/client/tool-details.ts";
import { formReader, typedForEdit } from "../../src/pages/asks/fields.ts";
import { fieldsOf, editIn as readEdit } from "../../src/rules/card/fields.ts";
import { parseJsonText } from "../../src/rules/json.ts";
import { repairAsk } from "../../src/rules/repair/ask.ts";
import { schemaFaults } from "../../src/rules/schema/check.ts";
import { refund } from "./fixtures/refund.ts";

const { tool } = refund;
const editIn = (form, call) => readEdit(form, call, formReader);
const faultsIn = (change) => schemaFaults({ ...tool.arguments, ...change }, tool.schema);
const object = (properties, rest) => ({ type: "object", properties, ...rest });

describe("a tool's title and schema in an ask", () => {
  const repaired = (more) => repairAsk({ tool: { name: "x", arguments: {}, ...more } });

  it.each([
    { schema: { type: "object" } },
    { input_schema: { type: "object" } },
    { inputSchema: '{"type": "object"}' },
  ])("are read from %j", (given) => {
    const { request, warnings } = repaired({ title: "X ray", ...given });
    expect([request.tool.title, request.tool.schema, warnings]).toEqual(["X ray", { type: "object" }, []]);
  });

  it("are ignored with a warning when they are something else, and refused past the limit", () => {
    const { request, warnings } = repaired({ title: 7, schema: "{public" });
    expect([request.tool, warnings.length]).toEqual([{ name: "x", arguments: {} }, 2]);
    expect(() => repaired({ schema: { description: "x".repeat(65_536) } })).toThrow(/tool\.schema.*64 KiB/);
  });

  it("are not taken from a call whose arguments stand beside its name", () => {
    expect(() => repairAsk({ tool: { name: "create_issue", title: "A bug" } })).toThrow(/tool\.arguments/);
  });

  it("may hold a bound that JSON cannot keep exactly, as arguments may not", () => {
    expect(() => parseJsonText('{"tool": {"schema": {"maximum": 9223372036854775807}}}')).not.toThrow();
    expect(() => parseJsonText('{"tool": {"arguments": {"n": 9223372036854775807}}}')).toThrow(/too large/);
  });

  it("are left off by the SDK when the server would refuse them", () => {
    const cyclic = {};
    cyclic.not = cyclic;
    const deep = Array.from({ length: 70 }).reduce((inner) => ({ not: inner }), {});
    for (const schema of [{ description: "x".repeat(65_536) }, cyclic, deep, z.object({ at: z.date() })])
      expect(sendableDetails({ title: "x".repeat(513), schema })).toEqual({});
    expect(sendableDetails({ schema: z.object({ n: z.int() }) }).schema.properties.n.type).toBe("integer");
  });
});

describe("checking an edit against its schema", () => {
  it("passes what fits, and names each fault by its place", () => {
    expect(faultsIn({})).toEqual([]);
    const faults = faultsIn({ order: "12", amount: { cents: 1.5, currency: "GBP" }, notify: "yes" });
    expect(faults.map(({ path, message }) => `${path}: ${message}`)).toEqual([
      "arguments.order: This does not match the pattern in the tool's schema.",
      'arguments.amount.cents: Must be of type "integer".',
      'arguments.amount.currency: Must be one of ["EUR","USD"].',
      'arguments.notify: Must be of type "boolean".',
    ]);
    expect(faultsIn({ amount: {} })[0].message).toBe('The tool requires "cents".');
    expect(schemaFaults({ "a/b": 1 }, { additionalProperties: false })[0].path).toBe("arguments.a/b");
  });

  const doubling = Object.fromEntries(
    Array.from({ length: 60 }, (_, at) => [at, { allOf: [1, 2].map(() => ({ $ref: `#/$defs/${at + 1}` })) }]),
  );
  it.each([
    ["a reference to another document", { $ref: "other.json#/x" }],
    ["a reference to nothing", { $ref: "#/nowhere" }],
    ["a reference to itself", { $ref: "#/properties/odd" }],
    ["references that double at each level", { $ref: "#/$defs/0" }],
    ["a pattern that backtracks", { pattern: "^(a+)+$" }],
    ["a pattern of many repeats", { pattern: `^${"a*".repeat(30)}$` }],
    ["a pattern of many options", { pattern: `^${"a?".repeat(50)}${"a".repeat(50)}$` }],
    ["a pattern that does not compile", { pattern: "(" }],
    ["a format that backtracks", { format: "url" }],
    ["malformed keywords", { type: "str", enum: 3, required: true, anyOf: {}, properties: 1, items: null }],
    ["a skipped pattern under `not`", { not: { pattern: "^(b+)+$" } }],
    ["skipped patterns under `oneOf`", { oneOf: [{ pattern: "^(a+)+!$" }, { pattern: "^(b+)+$" }] }],
  ])("skips %s, and checks the rest", (_name, odd) => {
    const schema = object({ n: { type: "number" }, odd }, { $defs: doubling });
    const paths = schemaFaults({ n: "1", odd: `${"a".repeat(50)}!` }, schema).map(({ path }) => path);
    expect(paths).toEqual(["arguments.n"]);
  });

  it("follows a recursive schema for some levels, and allows keys that a skipped pattern would", () => {
    const tree = object({ n: { type: "number" }, next: { $ref: "#" } });
    expect(schemaFaults({ next: { next: { n: "x" } } }, tree)[0].path).toBe("arguments.next.next.n");
    expect(schemaFaults({ x1: 1 }, { patternProperties: { "^x": {} }, additionalProperties: false })).toEqual(
      [],
    );
  });

  it("gives up on arguments too large to check quickly", () => {
    const list = Array.from({ length: 200_000 }, () => 0);
    expect(
      schemaFaults({ list }, object({ list: { items: { type: "string" }, uniqueItems: true } })),
    ).toEqual([]);
  });
});

describe("a call's fields", () => {
  const fields = fieldsOf(tool);
  const form = (changes = {}) =>
    new URLSearchParams(
      fields.map(({ name, path, original }) => [name, changes[path.join(".")] ?? original]),
    );

  it("follow the schema through references and nesting", () => {
    expect(fields.map(({ path, type, original }) => [path.join("."), type, original])).toEqual([
      ["order", "text", "A-1042"],
      ["amount.cents", "number", "4200"],
      ["amount.currency", "choice", '"EUR"'],
      ["notify", "choice", "true"],
      ["note", "text", ""],
      ["tags", "json", "[]"],
    ]);
  });

  it("are no edit until one changes", () => {
    expect([editIn(form(), tool), editIn(new URLSearchParams(), tool)]).toEqual([undefined, undefined]);
  });

  it("keep types, unknown keys and what was not touched", () => {
    const edited = editIn(form({ "amount.cents": "021", notify: "false", note: "12", tags: "" }), tool);
    const { tags: _removed, ...kept } = tool.arguments;
    expect(edited).toEqual({ ...kept, amount: { ...kept.amount, cents: 21 }, notify: false, note: "12" });
    expect(editIn(new URLSearchParams(typedForEdit(edited, tool)), tool)).toEqual(edited);
    expect(typedForEdit({ ...edited, trace: 1 }, tool).map(([name]) => name)).toEqual(["arguments"]);
  });

  it("refuse what they cannot read, and an edit made in two places", () => {
    expect(() => editIn(form({ "amount.cents": "4,2" }), tool)).toThrow(/cents: Must be a number/);
    expect(() => editIn(form({ "amount.cents": "9007199254740993" }), tool)).toThrow(/too large/);
    const both = form({ note: "x" });
    both.set("arguments", "{}");
    expect(() => editIn(both, tool)).toThrow(/Both the fields and the JSON/);
  });

  it("treat any key as a key, and show text with invisible characters as JSON", () => {
    const odd = JSON.parse(`{"name": "x", "arguments": {"crlf": "a\\r\\nb"}, "schema": {"properties":
      {"__proto__": {"type": "string"}, "crlf": {"type": "string"}}}}`);
    expect(fieldsOf(odd).map(({ type }) => type)).toEqual(["text", "json"]);
    const edited = editIn(new URLSearchParams({ "argument-0": "y" }), odd);
    expect(JSON.stringify(edited)).toBe('{"crlf":"a\\r\\nb","__proto__":"y"}');
  });
});
