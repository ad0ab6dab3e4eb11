// No test here reads a clock. Each input is so long that a quadratic rule would outlast the test's timeout.
import { describe, expect, it } from "vitest";
import { limits } from "../../src/contract/limits.ts";
import { changedParts } from "../../src/rules/credentials/added-text.ts";
import { findCredential } from "../../src/rules/credentials/check.ts";
import { maskCredentials, maskedTail } from "../../src/rules/credentials/mask.ts";
import { secretlintFinding } from "../../src/rules/credentials/secretlint.ts";
import { parseJsonText } from "../../src/rules/json.ts";
import { repairAsk } from "../../src/rules/repair/ask.ts";
import { alnum, tokens } from "./fixtures/credentials.ts";
import { refusalOf } from "./refusal.ts";

const filledWith = (unit, length = limits.bodyBytes) => unit.repeat(Math.ceil(length / unit.length));
const github = `ghp_${alnum(36)}`;

describe("our own credential rules stay linear", () => {
  const units = [
    "a",
    "1",
    " ",
    "eyJ",
    "token:",
    'pwd="',
    "pwd=a1b2c3;pwd=",
    "password for ",
    "://a:",
    "curl ",
    "bearer ",
    'name="password" ',
    "password: a ",
    "<password ",
  ];
  const markers = ["-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"];
  const everyPrefix = tokens.map(([, token]) => token.slice(0, 8).replace(/\W/g, "_")).join("");

  it.each([...units, ...markers, everyPrefix])("on a repeated start of a match (%#)", (unit) => {
    expect(maskCredentials(`${filledWith(unit)}\n\n. ${github}`)).toMatch(/\*{3}$/);
  });

  it.each(["password=", "-----BEGIN PRIVATE KEY-----", "eyJ"])(
    "on one endless value after %s",
    async (start) => {
      expect(await findCredential(`${start}${filledWith("a.")} ${github}`)).toBe("a GitHub token");
    },
  );

  it("when cutting a tail", () => {
    expect(maskedTail(`${filledWith("token:", 100 * limits.bodyBytes)} ${github}`, 4096)).toMatch(/ \*{3}$/);
  });

  it("when comparing arguments that have one long key and many values", () => {
    const after = { [filledWith("k", 200_000)]: Array.from({ length: 40_000 }, (_, at) => at) };
    expect(changedParts({}, after).join().length).toBeLessThan(5 * JSON.stringify(after).length);
  });
});

describe("secretlint stays linear", () => {
  const units = [
    "xoxb-a-b ",
    "ghs_1_",
    `SG.${"a".repeat(100)}.${"a".repeat(300)} `,
    "_authToken=<a> ",
    "mongodb://",
    "https://",
  ];

  it.each(units)("on a repeated start of a match (%#)", async (unit) => {
    expect(await secretlintFinding(`${filledWith(unit)}\n${github}`)).toMatch(/github/i);
  });
});

describe("parseJson stays linear", () => {
  it.each([
    ["escaped quotes", `"${filledWith('\\"')}"`],
    ["backslashes", `"${filledWith("\\\\")}"`],
    ["zeros", `1.${filledWith("0")}`],
    ["exponents", `[${filledWith("1e1,")}1]`],
  ])("on a long run of %s", (_name, json) => {
    expect(parseJsonText(`{"metadata": ${json}}`)).toHaveProperty("metadata");
  });

  it("on many rounded numbers under a long key", () => {
    const key = filledWith("k", 500_000);
    expect(parseJsonText(`{"${key}": [${filledWith("1e999,", 500_000)}1]}`)[key].at(-1)).toBe(1);
  });

  it.each(["]", "\n1", "/*", '"'])("on a broken run of %j", (unit) => {
    expect(refusalOf(() => parseJsonText(filledWith(unit))).status).toBe(400);
  });
});

describe("repairAsk stays linear", () => {
  it.each([" ", "[ ", "1", "other ", "(recommended)"])("on a field filled with %j", (unit) => {
    const text = `[${filledWith(unit)}x`;
    for (const field of ["questions", "options", "type", "kind", "expiresIn", "allowSkip", "tool"]) {
      expect(refusalOf(() => repairAsk({ question: "Which?", [field]: text })).status).toBe(422);
    }
    expect(refusalOf(() => repairAsk({ question: "Which?", options: [text] })).status).toBe(422);
  });

  it("on a body of unknown fields", () => {
    const unknown = Object.fromEntries(Array.from({ length: 100_000 }, (_, at) => [`k${at}`, 1]));
    for (const body of [unknown, { options: [{ label: "A", ...unknown }] }]) {
      const refusal = refusalOf(() => repairAsk({ question: "Which?", ...body }));
      expect(refusal.status).toBe(422);
      expect(JSON.stringify(refusal)).toContain(`the limit is ${limits.fields}`);
    }
  });
});
