// No test here reads a clock. Each input is so long that a quadratic step would outlast the test's timeout.
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Budget } from "../../src/pages/text/budget.ts";
import { diffBlock, revealed } from "../../src/pages/text/code.ts";
import { renderMarkdown } from "../../src/pages/text/markdown.ts";
import { readableJson } from "../../src/rules/card/exact.ts";

const PIECES = [
  ..."*_`~[]()<>!#|-:\\&\"' \n\t",
  ...[
    "```",
    "```diff\n",
    "\n\n",
    "> ",
    "1. ",
    "- ",
    "|-|",
    "&#106;",
    "](",
    "![",
    "a",
    "א",
    "\u202e",
    "\0",
    "\ud800",
  ],
  ...[
    "javascript:",
    "data:",
    "https://example.com/",
    "//example.com",
    "<script>",
    "<img src=x>",
    " hx-get=/ ",
  ],
];
const markdown = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 60, size: "max" })
  .map((parts) => parts.join(""));
const SEEDED = { seed: 7, numRuns: 3000 };

const SAFE_TAG = new RegExp(
  "^<(/?(p|em|strong|s|code|pre|span|ins|del|mark|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|hr|br|a)" +
    '|(p|pre|th|td)( class="[a-z ]+")?( dir="auto")?|ol start="\\d+"' +
    '|div class="table" role="group" aria-label="Table" tabindex="0"|/div' +
    '|a href="(https?://|mailto:)[^"<>]*" target="_blank" rel="noopener noreferrer nofollow")>$',
  "i",
);

describe("Markdown", () => {
  it("renders what agents write", () => {
    const html = renderMarkdown(
      "## Plan\n\n**Two** steps, see https://example.com and setup.py\n\n```diff\n-a\n+b\n```",
    );
    expect(html).toContain("<strong>Two</strong>");
    expect(html.match(/<a href="[^"]*"/g)).toEqual(['<a href="https://example.com"']);
    expect(html).toContain("<del>-a\n</del><ins>+b\n</ins>");
    expect(renderMarkdown("a|b\n-|-:\n1|2")).toContain('<td class="right">2</td>');
  });

  it("never throws, and makes only tags that neither run nor load anything", async () => {
    const check = (text) => {
      for (const tag of renderMarkdown(text).match(/<[^>]*>?/g) ?? []) expect(tag).toMatch(SAFE_TAG);
    };
    await fc.assert(fc.property(markdown, check), SEEDED);
  });

  const staysLinear = (unit, length) => {
    const text = unit.repeat(Math.ceil(length / unit.length));
    expect(renderMarkdown(text).length).toBeLessThan(text.length * 60);
  };

  it.each([
    "[",
    "[a](",
    "![[",
    "*a ",
    "*_",
    "**a*",
    "`a``",
    "> ",
    "- ",
    "<",
    "<a ",
    "&#",
    "\\",
    "http://",
    "a@",
    "~~a",
    " \n",
  ])("takes linear time and room on a repeated %j", (unit) => staysLinear(unit, 262_144));

  it("takes linear time and room on any repeated fragment", async () => {
    const unit = fc
      .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 5 })
      .map((parts) => parts.join(""));
    await fc.assert(
      fc.property(unit, (text) => staysLinear(text, 65_536)),
      { seed: 7, numRuns: 40 },
    );
  });

  it("lets neither a reference nor a ragged table multiply a small text", () => {
    const references = `[a]: https://example.com/${"x".repeat(30_000)}\n\n${"[a] ".repeat(8000)}`;
    const tables = `${"|a".repeat(250)}\n${"|-".repeat(250)}\n${"x\n".repeat(250)}\n`.repeat(40);
    for (const text of [references, tables])
      expect(renderMarkdown(text).length).toBeLessThan(text.length * 4);
  });
});

describe("a call's text", () => {
  it("shows each character that would draw nothing or turn the line around", () => {
    expect(revealed("a\u202eb\u200b\u200b\r\u00a0<\u{e0041}")).toBe(
      "a<mark>U+202E</mark>b<mark>U+200B×2</mark><mark>U+000D</mark><mark>U+00A0</mark>&lt;<mark>U+E0041</mark>",
    );
  });

  it("is edited as JSON that parses back to the same value", async () => {
    const check = (value) => {
      expect(JSON.stringify(JSON.parse(readableJson(value)))).toBe(JSON.stringify(value));
    };
    await fc.assert(fc.property(fc.jsonValue({ stringUnit: "binary" }), check), { seed: 7, numRuns: 300 });
    expect(readableJson("\u202e")).toBe('"\\u202E"');
  });

  it("leaves no line of either side out of a diff", async () => {
    const lines = fc.array(fc.constantFrom("a", "b", "c", " d"), { minLength: 1 });
    const check = (before, after) => {
      const shown = diffBlock(before.join("\n"), after.join("\n"), new Budget())
        .replace(/<[^>]*>/g, "")
        .trimEnd()
        .split("\n");
      const without = (sign) => shown.filter((line) => line[0] !== sign).map((line) => line.slice(2));
      expect([without("+"), without("-")]).toEqual([before, after]);
    };
    await fc.assert(fc.property(lines, lines, check), { seed: 7, numRuns: 300 });
  });
});
