import { describe, expect, it } from "vitest";
import { maskCredentials, maskedTail } from "../../src/rules/credentials/mask.ts";
import { alnum, namedValues, pem, tokens } from "./fixtures/credentials.ts";
import { ordinaryAnswers } from "./fixtures/ordinary-answers.ts";

const github = `ghp_${alnum(36)}`;

describe("maskCredentials", () => {
  it.each(tokens)("masks %s and keeps the words around it (%#)", (_kind, token) => {
    expect(maskCredentials(`before ${token} after`)).toMatch(
      /^before (?:https:\S*|-+[A-Z ]+-+)?\*{3}(?:-+[A-Z ]+-+)? after$/,
    );
  });

  it.each(namedValues)("masks the value alone in %j", (text, value) => {
    expect(maskCredentials(text)).toBe(text.replace(value, "***"));
  });

  it("leaves ordinary text as it is", () => {
    expect(ordinaryAnswers.map((text) => maskCredentials(text))).toEqual(ordinaryAnswers);
  });

  it("masks every credential, coloured or escaped", () => {
    expect(maskCredentials(`\u001b[1;31m${github}\u001b[0m t%3D${github} \\n${github}`)).toBe(
      "\u001b[1;31m***\u001b[0m t%3D*** \\n***",
    );
  });

  it("masks the whole of a long value", () => {
    expect(maskCredentials(`SESSION_TOKEN=${alnum(5000)} ok`)).toBe("SESSION_TOKEN=*** ok");
  });

  it("masks a private key that has lost either end", () => {
    const lines = pem("PRIVATE KEY").split("\n");
    expect(maskCredentials(`${lines.slice(0, 5).join("\n")}\nKilled`)).toBe(`${lines[0]}***\nKilled`);
    expect(maskCredentials(lines.slice(5).join("\n"))).toBe(`***${lines.at(-1)}`);
  });
});

describe("maskedTail", () => {
  it("keeps a short text whole, and the end of a long one", () => {
    expect(maskedTail("exit 1", 100)).toBe("exit 1");
    expect(maskedTail(`${"noise\n".repeat(100_000)}the error`, 9)).toBe("the error");
  });

  it("leaves nothing of a credential, wherever the cut falls", () => {
    for (let kept = 5; kept < 45; kept++)
      expect(maskedTail(`token ${github} end`, kept + 2)).toMatch(/^ ?\*{3} end$|^n \*{3} end$/);
  });

  it("masks a private key that began long before the tail", () => {
    expect(maskedTail(`${pem("PRIVATE KEY", 1000)}\ndone`, 4096)).toBe("***-----END PRIVATE KEY-----\ndone");
  });

  it("does not cut a character in half", () => {
    expect(maskedTail("😀😀😀", 3)).toBe("😀");
  });
});
