import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findMarkers, MarkerScanner } from "../../src/rules/markers.ts";
import cases from "./fixtures/markers.json";

const M = "Question for the operator:";
const event = (value) => `${JSON.stringify(value)}\n`;

const more = [
  ["a wholly bold line", `**${M} Use UTC?**\n`, ["Use UTC?"]],
  ["a line in inline code", `\`${M} Use UTC?\`\n`, ["Use UTC?"]],
  ["a heading, then a blank line", `### ❓ ${M}\n\n> Use UTC?\n`, ["Use UTC?"]],
  ["after a spinner", `working…\r\u001b[2K${M} Use UTC?\n`, ["Use UTC?"]],
  ["a question that starts in code", `${M} \`a\` or \`b\`\n`, ["`a` or `b`"]],
  ["a string in source code", `  "${M} Use UTC?",\n// ${M} Or not?\n`, []],
  ["a short fence inside a long one", `\`\`\`\`\n\`\`\`\n${M} No?\n\`\`\`\n\`\`\`\`\n${M} Yes?`, ["Yes?"]],
  [
    "a file that a tool read",
    event({ type: "user", content: [{ type: "tool_result", content: `${M} No?` }] }),
    [],
  ],
  [
    "a nested message",
    event({ type: "item.completed", item: { type: "agent_message", text: `${M} Yes?` } }),
    ["Yes?"],
  ],
  ["a marker with nothing after it", `${M}\n`, []],
].map(([name, output, questions]) => ({ name, output, questions }));

function scanInChunks(output, cuts) {
  const scanner = new MarkerScanner();
  const edges = [0, ...cuts.map((cut) => cut % (output.length + 1)).sort((a, b) => a - b), output.length];
  for (let at = 1; at < edges.length; at++) scanner.write(output.slice(edges[at - 1], edges[at]));
  return scanner.end();
}

describe("the marker scanner", () => {
  it.each([...cases, ...more])("reads $name, however the stream is cut", async ({ output, questions }) => {
    await fc.assert(
      fc.property(fc.array(fc.nat(), { maxLength: 40 }), (cuts) => {
        expect(scanInChunks(output, cuts)).toEqual(questions);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("finds the same well-formed questions in any output, whole or in chunks", async () => {
    const piece = fc.constantFrom(
      M,
      "\n",
      "\r",
      "```",
      "**",
      "> ",
      "\u001b[1m",
      "\u001b]",
      '{"a":"',
      '"}',
      "\\n",
      "😀",
    );
    const output = fc.array(fc.oneof(piece, piece, fc.string({ unit: "binary" })), { size: "medium" });
    await fc.assert(
      fc.property(output, fc.array(fc.nat()), (pieces, cuts) => {
        const whole = findMarkers(pieces.join(""));
        expect(scanInChunks(pieces.join(""), cuts)).toEqual(whole);
        for (const question of whole) expect(question.trim() !== "" && question.isWellFormed()).toBe(true);
      }),
      { seed: 2, numRuns: 1000 },
    );
  });

  // Work that grew with the square of these would take hours.
  it.each([" ", "*", "`", "> ", "[", '{"a":', "\u001b[", "\u001b]", `${M} `, "1. "])(
    "gets past a million of %j on one line",
    (unit) => {
      const scanner = new MarkerScanner();
      for (let chunk = 0; chunk < 1000; chunk++) scanner.write(unit.repeat(1000));
      scanner.write(`x ${M}\n${M} Still here?`);
      expect(scanner.end()).toContain("Still here?");
    },
  );

  it("shortens a question to what the server takes", () => {
    expect(findMarkers(`${M} ${"a".repeat(20_000)}`)[0]).toHaveLength(8192);
  });
});
