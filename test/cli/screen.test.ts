import * as fc from "fast-check";
import { expect, it } from "vitest";
import { Emulator } from "../../src/cli/terminal/emulator.ts";
import { loadLibraries } from "../../src/cli/terminal/libraries.ts";
import { limits } from "../../src/contract/limits.ts";
import { FromHost } from "../../src/contract/terminal.ts";
import { frameOf, inertRow, screenOf } from "../../src/rules/screen.ts";

const libraries = loadLibraries();

async function screenAfter(output, size = { cols: 20, rows: 5 }) {
  const emulator = new Emulator(libraries, size);
  await emulator.write(Buffer.from(output));
  return emulator.screen;
}

it("gives rows that stand alone, in colour, with the history above them", async () => {
  const { rows, cursor } = await screenAfter(
    `\x1b[31m${"r".repeat(22)}\x1b[m\r\n1\r\n2\r\n3\r\n日本🙂\x1b[32m`,
  );
  expect(rows).toEqual([`\x1b[31m${"r".repeat(20)}`, "\x1b[31mrr", "1", "2", "3", "日本🙂"]);
  expect(cursor).toMatchObject({ y: 5, visible: true });
});

it("gives a full-screen program's screen and modes", async () => {
  expect(await screenAfter("shell\x1b[?1049h\x1b[?25l\x1b[?1;2004h\x1b[2;3Heditor")).toMatchObject({
    rows: ["", "\x1b[2Ceditor"],
    cursor: { x: 8, y: 1, visible: false },
    applicationCursorKeys: true,
    bracketedPaste: true,
  });
});

it("gives the same screen however often it was looked at on the way", async () => {
  const codes = ["3J", "2J", "H", "2S", "T", "L", "2;4r", "r", "?1049h", "?1049l", "41m", "m"];
  const pieces = [
    "a",
    "bc",
    "\r\n",
    "d\r\n".repeat(120),
    "e".repeat(50),
    "\x1bc",
    ...codes.map((code) => `\x1b[${code}`),
  ];
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...pieces), { minLength: 12 }),
    async (output) => {
      const emulator = new Emulator(libraries, { cols: 20, rows: 5 });
      let screen;
      for (const piece of output) {
        await emulator.write(Buffer.from(piece));
        screen = emulator.screen;
      }
      expect(screen).toEqual(await screenAfter(output.join("")));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

it("is not hung by a count of billions", async () => {
  const codes = [..."bILMSTZ"].map((final) => `\x1b[2000000000${final}`).join("");
  expect((await screenAfter(`a${codes}b`)).rows).toEqual(["ab"]);
});

it("keeps the largest and most colourful screen within a frame's limit", async () => {
  const cells = Array.from({ length: 500 * 500 }, (_, at) => `\x1b[38;2;${at % 251};200;200m"`).join("");
  const frame = frameOf(await screenAfter(cells, { cols: 900, rows: 900 }), []);
  const message = FromHost.parse({ type: "frame", watcher: "w", frame });
  expect(frame.rows).toHaveLength(500);
  expect(JSON.stringify(message).length).toBeLessThan(limits.terminalFrameChars);
});

it("rebuilds any screen from its frame, which repeats no row that the watcher has", () => {
  const rows = fc.array(fc.constantFrom("", "a", "b", "0", "1"));
  const property = fc.property(rows, rows, (previous, next) => {
    const frame = frameOf({ rows: next }, previous);
    expect(screenOf(frame, previous).rows).toEqual(next);
    expect(frame.rows.filter((row) => previous.includes(row))).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});

it("leaves in a row no code that an emulator would answer or act on", async () => {
  const pieces = [
    "\x1b",
    "[",
    "]",
    "\x9b",
    "\x9d",
    "\x07",
    "6n",
    "c",
    "m",
    "0;",
    "title",
    "\r",
    "\n",
    "P$qm",
    "\\",
  ];
  const rows = await fc.sample(fc.array(fc.constantFrom(...pieces), { size: "medium" }), {
    seed: 1,
    numRuns: 500,
  });
  const effectsOf = async (text) => {
    const terminal = new libraries.Terminal({ logLevel: "off" });
    const effects = [];
    for (const event of ["onData", "onTitleChange", "onBell"]) terminal[event]((what) => effects.push(what));
    await new Promise((resolve) => terminal.write(text, resolve));
    return effects;
  };
  expect(await effectsOf(rows.flat().join(""))).not.toEqual([]);
  expect(await effectsOf(rows.map((row) => inertRow(row.join(""))).join(""))).toEqual([]);
  expect(inertRow("\x1b[38;2;1;2;3ma\x1b[2Cb\x1b[3X")).toBe("\x1b[38;2;1;2;3ma\x1b[2Cb\x1b[3X");
});
