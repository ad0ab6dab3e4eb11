import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findMarkers, MarkerScanner } from "../../src/rules/markers.ts";
import { formats } from "./fixtures/agent-events.ts";
import cases from "./fixtures/markers.json";
import streams from "./fixtures/streams.json";

const M = "Question for the operator:";
const event = (value) => `${JSON.stringify(value)}\n`;

const FULL = "Should the importer keep the column names that the";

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
  ["two markers on a line", `Done (at last.) **${M}** One? ${M} Two?\n`, ["One?", "Two?"]],
  ["a sentence after a quotation", `It's called "x". ${M} Keep it?\n`, ["Keep it?"]],
  [
    "a sentence in a command, a comment or an example",
    `echo 'Done. ${M} A?'\nf(); // Done. ${M} B?\nsay("Done. ${M} C?")\nAsk, e.g. ${M} D?\n`,
    [],
  ],
  [
    "other ways to ask nothing",
    [
      "N/A",
      "(none)",
      "**None**",
      "None at this time.",
      "No further questions.",
      "None — all is clear.",
      "\nNone",
    ]
      .map((text) => `${M} ${text}\n`)
      .join(""),
    [],
  ],
  [
    "questions that start like nothing",
    `${M} None of them pass. Skip them?\n${M} Nothing builds, so pick a compiler\n`,
    ["None of them pass. Skip them?", "Nothing builds, so pick a compiler"],
  ],
  [
    "a bold question wrapped and padded, with CRLF",
    `**${M} ${FULL}  \r\nSAP export used, which are in German and have spaces in them, or rename   \r\nthem?**   \r\nTokens: 4\r\n`,
    [`${FULL} SAP export used, which are in German and have spaces in them, or rename them?`],
  ],
  ["a wrapped question under its marker", `${M}\n> ${FULL}\n> old one used?\n`, [`${FULL} old one used?`]],
  ["other output after a long line", `${M} ${FULL}\nTokens: 412 sent.\ntokens used\n`, [FULL]],
  ["other output after a whole question", `${M} ${FULL} API has?\nand more?\n`, [`${FULL} API has?`]],
  ["a short line before another question", `${M} Pick a name\nAdd the file?\n`, ["Pick a name"]],
  ["a line redrawn as it grows", `${M} Use U\n\u001b[1A\u001b[2K${M} Use UTC?\n`, ["Use UTC?"]],
  ["text after a brace that never closes", `{\n  "a": [\n${M} Yes?\n[1] ${M} Also?`, ["Yes?", "Also?"]],
  ["an event after one that was cut short", `{"a":[\n{"a":"b\n${event({ result: `${M} Yes?` })}`, ["Yes?"]],
  ["reasoning that was cut short", `{"type":"reasoning","text":"A \\" b. ${M} No?`, []],
].map(([name, output, questions]) => ({ name, output, questions }));

function cutAt(text, cuts) {
  const starts = [0, ...cuts.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b)];
  return starts.map((start, at) => text.slice(start, starts[at + 1]));
}

function scanInChunks(output, cuts) {
  const scanner = new MarkerScanner();
  for (const chunk of cutAt(output, cuts)) scanner.write(chunk);
  return scanner.end();
}

describe("the marker scanner", () => {
  it.each([...cases, ...streams, ...more])(
    "reads $name, however the stream is cut",
    async ({ output, questions }) => {
      await fc.assert(
        fc.property(fc.array(fc.nat(), { maxLength: 40 }), (cuts) => {
          expect(scanInChunks(output, cuts)).toEqual(questions);
        }),
        { seed: 1, numRuns: 50 },
      );
    },
  );

  it.each(Object.entries(formats))("reads only the reply in the events of %s", async (_name, format) => {
    const reply = `${M} Keep the 😀 index?\n\`\`\`\n${M} Example?\n\`\`\`\nDone. ${M} Use "UTC"?`;
    const cuts = fc.array(fc.nat(), { maxLength: 20 });
    await fc.assert(
      fc.property(cuts, cuts, (inReply, inStream) => {
        const output = format(cutAt(reply, inReply), `Hm. ${M} Not this?\n${M} Nor this?`);
        expect(scanInChunks(output, inStream)).toEqual(["Keep the 😀 index?", 'Use "UTC"?']);
      }),
      { seed: 3, numRuns: 50 },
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
      "Done. ",
      "{",
      "and so on?",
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
  it.each([" ", "*", "`", "> ", "[", '{"a":', "\u001b[", "\u001b]", `${M} `, "1. ", "{}", ". ", "[\n"])(
    "gets past a million of %j on one line",
    (unit) => {
      const scanner = new MarkerScanner();
      for (let chunk = 0; chunk < 1000; chunk++) scanner.write(unit.repeat(1000));
      scanner.write(`x ${M}\n${M} Still here?`);
      expect(scanner.end()).toContain("Still here?");
    },
  );

  it("reads a reply at the end of a 5 MB event", () => {
    const output = event([
      { type: "user", content: "a".repeat(5e6) },
      { type: "result", result: `${M} Yes?` },
    ]);
    expect(scanInChunks(output, [1, 65_536, 131_072, 200_000])).toEqual(["Yes?"]);
  });

  it("shortens a question to what the server takes", () => {
    expect(findMarkers(`${M} ${"a".repeat(20_000)}`)[0]).toHaveLength(8192);
  });
});
