import canonicalize from "canonicalize";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { printed } from "../../src/contract/compact-json.ts";
import {
  canonicalJson,
  canonicalRequest,
  isSameJson,
  parseJson,
  parseJsonText,
} from "../../src/rules/json.ts";
import { pack, parsePrinted, printJson, unpack } from "../../src/rules/large-calls.ts";
import { refusalOf } from "./refusal.ts";

const read = (text) => parseJson(Buffer.from(text));
const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);

describe("parseJson", () => {
  const text = '{"a": "é😀"}';

  it.each([
    ["UTF-8", Buffer.from(text)],
    ["UTF-8 with a BOM", Buffer.from(`\uFEFF${text}`)],
    ["UTF-16LE", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ])("reads %s", (_name, bytes) => {
    expect(parseJson(bytes)).toEqual({ a: "é😀" });
  });

  it.each(["", " \r\n\t", "\uFEFF"])("reads %j as no body", (empty) => {
    expect(read(empty)).toBeUndefined();
  });

  it.each([
    ['{"value": "private",\n  "b" 1}', "line 2, column 7: expected a colon"],
    ["{value: private}", "line 1, column 2: unexpected text; keys and strings need double quotes"],
    ['{"value": "private",}', "line 1, column 21"],
    ['{"value": "private"', "line 1, column 20: expected a closing }"],
    ['{"value": "private\\q"}', "line 1, column 11: a string has an unknown escape"],
    ['{"value": "private"} {}', "line 1, column 22: more text follows"],
    ['// private\n{"a": 1}', "line 1, column 1: JSON has no comments"],
  ])("says where %j breaks without quoting it", (broken, where) => {
    const refusal = refusalOf(() => read(broken));
    expect(refusal).toMatchObject({
      status: 400,
      code: "malformed_json",
      detail: expect.stringContaining(where),
    });
    expect(JSON.stringify(refusal)).not.toContain("private");
  });

  it("says where the encoding breaks", () => {
    const refusal = refusalOf(() => parseJson(Buffer.from('{\n"a": "café"}', "latin1")));
    expect(refusal).toMatchObject({
      code: "malformed_json",
      detail: expect.stringContaining("line 2, column 10"),
    });
  });

  it("takes 64 levels and refuses 65, before it looks at the syntax", () => {
    expect(JSON.stringify(read(nested(64)))).toBe(nested(64));
    for (const deep of [nested(65), "[".repeat(500_000)]) {
      expect(refusalOf(() => read(deep))).toMatchObject({
        status: 422,
        detail: expect.stringContaining("64"),
      });
    }
  });

  it("does not count brackets inside strings", () => {
    const value = ["\\", `"${"[".repeat(100)}`, '\\"{'];
    expect(read(JSON.stringify(value))).toEqual(value);
  });
});

describe("numbers that parsing would change", () => {
  const call = (number) => `{"tool": {"name": "pay", "arguments": {"to": [0, ${number}]}}}`;

  it.each([
    "9007199254740993",
    "-12345678901234567890",
    "0.1234567890123456789",
    "1e999",
    "1E-999",
    "1.0000000000000001",
  ])("refuses %s in a call", (number) => {
    expect(refusalOf(() => read(call(number))).errors).toEqual([
      { path: "tool.arguments.to.1", message: expect.stringContaining("as a string") },
    ]);
  });

  it.each([
    "1.0",
    "1e3",
    "0.1",
    "0.10",
    "-0",
    "0e999",
    "1.50E+2",
    "9007199254740992",
    "0.30000000000000004",
    "1e21",
    "5e-324",
    "1.00000000000000000000",
    '"9007199254740993"',
  ])("takes %s", (number) => expect(read(call(number))).toEqual(JSON.parse(call(number))));

  it.each(["metadata", "arguments", "tool_input", "\\u006detadata"])("guards %s too", (key) => {
    expect(refusalOf(() => read(`{"${key}": {"n": 1e999}}`)).status).toBe(422);
  });

  it("leaves one alone elsewhere", () => {
    expect(read('{"options": [9007199254740993], "other": {"metadata": 1e999}}').options).toEqual([2 ** 53]);
  });

  it("guards a document that is one field of a body, or that wraps one", () => {
    const edited = () => parseJsonText('{"n": 1e999}', { field: ["arguments"] });
    expect(refusalOf(edited).errors[0].path).toBe("arguments.n");

    const place = { bodyAt: ["params", "arguments"] };
    const wrapped = () => parseJsonText(`{"params": {"arguments": ${call("1e999")}}}`, place);
    expect(refusalOf(wrapped).errors[0].path).toBe("tool.arguments.to.1");
    expect(parseJsonText('{"metadata": 1e999}', place)).toEqual({ metadata: Number.POSITIVE_INFINITY });
  });
});

describe("canonicalJson", () => {
  const seeded = { seed: 8785, numRuns: 1000 };

  /** What 0.1.0 made the stored fingerprints of requests from. */
  function released(value) {
    if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
    if (Array.isArray(value)) return `[${value.map(released).join(",")}]`;
    const members = Object.entries(value)
      .filter(([, member]) => member !== undefined)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, member]) => `${JSON.stringify(key)}:${released(member)}`);
    return `{${members.join(",")}}`;
  }

  it("writes what 0.1.0 did, for half a surrogate pair, an infinity and a missing value too", () => {
    const unit = fc.constantFrom(...'a Z 1 10 é \0 " \\ \ud83d \ude00 \uffff toJSON __proto__'.split(" "));
    const text = fc.string({ unit, maxLength: 3 });
    const values = [text, fc.double(), fc.boolean(), fc.constantFrom(null, undefined)];
    const wide = fc.dictionary(text, fc.nat(), { minKeys: 201, maxKeys: 220 });
    const any = fc.oneof({ arbitrary: fc.anything({ key: text, values }), weight: 30 }, wide);
    fc.assert(
      fc.property(any, (value) => canonicalJson(value) === released(value)),
      seeded,
    );
  });

  it("is RFC 8785's form of whatever that allows", () => {
    const any = fc.jsonValue({ stringUnit: "binary" });
    fc.assert(
      fc.property(any, (value) => canonicalJson(value) === canonicalize(value)),
      seeded,
    );
  });

  it("sorts keys at every level, and keeps the order of lists", () => {
    const value = { b: [2, { z: null, a: "é" }], 10: true, 9: false, gone: undefined };
    expect(canonicalJson(value)).toBe('{"10":true,"9":false,"b":[2,{"a":"é","z":null}]}');
  });

  it("keeps keys that JavaScript treats specially", () => {
    const text = '{"__proto__":{"a":1},"toJSON":2}';
    expect(canonicalJson(read(text))).toBe(text);
  });
});

describe("large calls", () => {
  const large = (more) => ({ text: '$& \ud800"'.repeat(4000), more });
  const holding = (one, other, rest) => ({
    rest,
    asks: [{ tool: { arguments: large(one), title: undefined } }, { arguments: one }],
    ["__proto__"]: { editedArguments: [large(other)] },
  });
  const json = fc.json().map((text) => JSON.parse(text));
  const forAll = (check) => fc.assert(fc.property(json, json, json, check), { seed: 1, numRuns: 20 });

  it("are printed as JSON.stringify prints them", () => {
    forAll((...values) => printJson(holding(...values)) === JSON.stringify(holding(...values)));
  });

  it("are parsed as JSON.parse parses them, and are then known as text", () => {
    const lookalike = `{"arguments":{"a":"${"]}".repeat(20_000)}\\`;
    forAll((one, other, rest) => {
      const text = JSON.stringify(holding(one, other, [lookalike, { [lookalike]: rest }]));
      const value = parsePrinted(text);
      expect(JSON.stringify(value) === text).toBe(true);
      expect(printed.get(value.asks[0].tool.arguments) === JSON.stringify(large(one))).toBe(true);
    });
  });

  it("have the canonical form of RFC 8785, inside a request and then alone", () => {
    forAll((one, other) => {
      const [z, a] = [one, other].map((more) => ({ arguments: { text: "$&".repeat(20_000), more } }));
      expect(canonicalRequest({ z, a }) === canonicalize({ z, a })).toBe(true);
      expect(canonicalJson(z.arguments) === canonicalize(z.arguments)).toBe(true);
    });
  });

  it("cross to an object as text and arrive the same, whether or not it has just seen them", () => {
    forAll((...values) => {
      const value = holding(...values);
      const packed = pack(value);
      expect(packed.calls).toHaveLength(2);
      const seen = unpack(structuredClone(packed));
      expect(seen.asks[0].tool.arguments).toBe(value.asks[0].tool.arguments);
      pack(holding(["one"], ["other"]));
      const unseen = unpack(structuredClone(packed));
      expect(unseen.asks[0].tool.arguments).not.toBe(value.asks[0].tool.arguments);
      for (const copy of [value, seen, unseen])
        expect(JSON.stringify(copy) === JSON.stringify(holding(...values))).toBe(true);
    });
  });

  it("leave a value that holds none as it is", () => {
    const value = [{ tool: { arguments: { a: 1 } } }, new Uint8Array(1), new Map()];
    expect(pack(value).value).toBe(value);
  });
});

it("tells an edit from the same call with its keys in another order", () => {
  const call = { a: 1, b: { c: 2, d: 3 } };
  const others = [{ ...call }, { b: { d: 3, c: 2 }, a: 1 }, { ...call, a: 2 }, { ...call, e: 1 }];
  expect(others.map((other) => isSameJson(call, other))).toEqual([true, true, false, false]);
});
