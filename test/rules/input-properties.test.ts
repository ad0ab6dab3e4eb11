import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { AskRequest } from "../../src/contract/ask-request.ts";
import { Problem } from "../../src/contract/errors.ts";
import { changedParts } from "../../src/rules/credentials/added-text.ts";
import { findCredential } from "../../src/rules/credentials/check.ts";
import { maskCredentials, maskedTail } from "../../src/rules/credentials/mask.ts";
import { canonicalJson, parseJson, parseJsonText } from "../../src/rules/json.ts";
import { repairAsk } from "../../src/rules/repair/ask.ts";
import { checkOutboundUrl } from "../../src/rules/url-guard.ts";
import { tokens } from "./fixtures/credentials.ts";

const seeded = { seed: 20_261_225, numRuns: 1000 };

const oneOf = (words) => fc.constantFrom(...words.split(/\s+/));
const madeOf = (...pieces) => fc.array(fc.oneof(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
const anyText = fc.string({ unit: "binary", maxLength: 4 });

/** The act's result, or its Problem. Anything else that it throws fails the test. */
function outcomeOf(act) {
  try {
    return act();
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}

describe("repairAsk", () => {
  const key =
    oneOf(`kind type question questions prompt options choices label value id header preview multi_select
    isOther isSecret recommended tool name arguments input tried command exit_code output stderr needs unblocks
    text note session task context metadata expires_in humanOnly bindToSession __proto__ constructor toString`);
  const word = oneOf(
    "question approval assist secret note multi text confirm Other (Recommended) q1 o2 true 10m A? [ {",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.oneof(anyText, fc.double(), fc.nat(3), fc.boolean(), fc.constant(null)),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
      tie("value").map((inner) => JSON.stringify(inner)),
    ),
  }));
  const sound = fc.constantFrom(
    {},
    { question: "Which?", options: ["A", "B"] },
    { tool: { name: "ls" } },
    { tried: [{ command: "ls", exitCode: 1 }], needs: "A", unblocks: "B" },
    { name: "KEY", needs: "A" },
    { note: "A" },
  );
  const body = fc
    .tuple(sound, fc.dictionary(key, value, { maxKeys: 3 }))
    .map(([base, noise]) => ({ ...base, ...noise }));

  it("refuses with a 422, or gives a valid ask that needs no second repair", async () => {
    const seen = { accepted: 0, refused: 0 };
    const holds = fc.property(body, (given) => {
      const outcome = outcomeOf(() => repairAsk(given));
      seen[outcome instanceof Problem ? "refused" : "accepted"]++;
      if (outcome instanceof Problem) expect(outcome.body.errors.length).toBeGreaterThan(0);
      else
        expect(repairAsk(AskRequest.parse(outcome.request))).toEqual({
          request: outcome.request,
          warnings: [],
        });
    });
    await fc.assert(holds, { ...seeded, numRuns: 5000 });
    expect(Math.min(seen.accepted, seen.refused)).toBeGreaterThan(500);
  });

  it("adds at most 64 KiB of ids and defaults to the fullest ask", () => {
    const fullest = { questions: Array(20).fill({ question: "?", options: Array(50).fill(1) }) };
    expect(JSON.stringify(repairAsk(fullest).request).length).toBeLessThan(65_536);
  });
});

describe("parseJson", () => {
  it("reads back any value, numbers included", async () => {
    const holds = fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify({ metadata: value });
      expect(JSON.stringify(parseJson(Buffer.from(text)))).toBe(text);
      expect(JSON.parse(canonicalJson(value))).toEqual(JSON.parse(text).metadata);
    });
    await fc.assert(holds, seeded);
  });

  it("refuses exactly the integers that would not be printed back", async () => {
    const holds = fc.property(fc.bigInt({ min: 2n ** 52n, max: 2n ** 58n }), (integer) => {
      const refused = outcomeOf(() => parseJsonText(`{"metadata": ${integer}}`)) instanceof Problem;
      expect(refused).toBe(String(Number(integer)) !== String(integer));
    });
    await fc.assert(holds, seeded);
  });

  it("gives a value or a position for any bytes", async () => {
    const nearJson = madeOf(oneOf('{ } [ ] " "a" : , \\ \\u 1 - . e null /*'), anyText).map((text) =>
      Buffer.from(text),
    );
    const utf16 = fc.uint8Array().map((bytes) => Uint8Array.of(0xff, 0xfe, ...bytes));
    const holds = fc.property(fc.oneof(nearJson, fc.uint8Array(), utf16), (bytes) => {
      const outcome = outcomeOf(() => parseJson(bytes));
      if (outcome instanceof Problem) expect(outcome.message).toMatch(/at line [1-9]\d*, column [1-9]/);
    });
    await fc.assert(holds, seeded);
  });
});

describe("the credential check", () => {
  const piece = oneOf(
    `password pwd token Bearer Basic is = : " ' \\ :// @ $ a1b2c3d4e5 -----END -----BEGIN PRIVATE KEY-----`,
  );
  const text = madeOf(piece, piece, fc.constantFrom(" ", "\n"), anyText);

  it("finds and masks a token among any words", async () => {
    const holds = fc.asyncProperty(
      text,
      fc.constantFrom(...tokens),
      text,
      async (before, [, token], after) => {
        const whole = `${before} ${token} ${after}`;
        expect(await findCredential(whole)).not.toBeNull();
        expect(maskCredentials(whole)).not.toContain(token);
      },
    );
    await fc.assert(holds, seeded);
  });

  it("masks nothing in a text that it passes, and keeps a tail within its length", async () => {
    const holds = fc.asyncProperty(text, fc.nat(40), async (given, length) => {
      if ((await findCredential(given)) === null) expect(maskCredentials(given)).toBe(given);
      expect(maskedTail(given, length).length).toBeLessThanOrEqual(length);
    });
    await fc.assert(holds, seeded);
  });

  it("finds nothing added to arguments that were not edited", async () => {
    await fc.assert(
      fc.property(fc.jsonValue(), (value) => changedParts(value, structuredClone(value)).length === 0),
      seeded,
    );
  });
});

describe("checkOutboundUrl", () => {
  it("refuses with a Problem, or gives a URL that it accepts unchanged", async () => {
    const url = madeOf(oneOf("example .com . 8 127 0x [ ] :: : @ / # % xn--"), anyText).map(
      (rest) => `https://${rest}`,
    );
    const check = (given) => outcomeOf(() => checkOutboundUrl(given, { allowPrivate: false }));
    const holds = fc.property(url, (given) => {
      const outcome = check(given);
      if (!(outcome instanceof Problem)) expect(check(outcome)).toBe(outcome);
    });
    await fc.assert(holds, seeded);
  });
});
