import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { duration } from "../../src/cli/flags.ts";
import { placeBrief } from "../../src/cli/run/brief.ts";
import { SecretMask } from "../../src/cli/run/secret-mask.ts";
import { safeJson, safeText } from "../../src/cli/terminal.ts";
import { tempFolder } from "../support/cli.ts";

describe("text for a terminal", () => {
  it("spells out controls and direction marks, and leaves emoji and Persian whole", () => {
    expect(safeText("a\u001b[2J\u009b\r\u202eb\u200d")).toBe("a\\u001b[2J\\u009b\\u000d\\u202eb\\u200d");
    expect(safeText("👩‍💻 ❤️ ❤️‍🔥 می‌خواهم\r\n")).toBe("👩‍💻 ❤️ ❤️‍🔥 می‌خواهم\n");
  });

  it("holds no control character, and as JSON keeps its value", async () => {
    const char = fc.oneof(fc.integer({ min: 0, max: 0xa0 }), fc.integer({ min: 0, max: 0x10ffff }));
    await fc.assert(
      fc.property(fc.array(char), (points) => {
        const text = String.fromCodePoint(...points);
        expect(safeText(text) + safeJson(text)).not.toMatch(/[^\P{Cc}\t\n]/u);
        expect(JSON.parse(safeJson(text))).toBe(text);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("a duration", () => {
  it.each([
    ["90", 90],
    ["10m", 600],
    ["1h30m", 5400],
    ["2 days", 172_800],
    ["1.5H", 5400],
  ])("reads %s", (text, seconds) => {
    expect(duration(text)).toBe(seconds);
  });

  it.each(["", "soon", "-5m", "0", "1h30", "500ms", "1 month"])("refuses %j", (text) => {
    expect(() => duration(text)).toThrow("such as");
  });
});

describe("masking secrets in output", () => {
  function masked(secrets, chunks) {
    const mask = new SecretMask(secrets);
    return Buffer.concat([...chunks.map((chunk) => mask.write(Buffer.from(chunk))), mask.end()]);
  }

  it("hides secrets that overlap, the same however the stream is cut", async () => {
    const word = (minLength) => fc.string({ unit: fc.constantFrom("a", "b", "é"), minLength, maxLength: 6 });
    await fc.assert(
      fc.property(fc.array(word(2), { minLength: 1, maxLength: 3 }), fc.array(word(0)), (secrets, chunks) => {
        const whole = masked(secrets, [chunks.join("")]).toString();
        expect(
          masked(
            secrets,
            [...Buffer.from(chunks.join(""))].map((byte) => [byte]),
          ).toString(),
        ).toBe(whole);
        expect(masked(secrets, chunks).toString()).toBe(whole);
        for (const secret of secrets) expect(whole).not.toContain(secret);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it("hides a secret inside JSON, holds back no prompt, and passes other bytes unchanged", () => {
    expect(masked(['pa"ss'], [JSON.stringify('pa"ss')]).toString()).toBe('"***"');
    expect(new SecretMask(["hunter2"]).write(Buffer.from("Continue? ")).toString()).toBe("Continue? ");
    expect([...masked(["hunter2"], [[0xff, 0x00, 0xc3]])]).toEqual([0xff, 0x00, 0xc3]);
  });
});

describe("{brief} in a command", () => {
  const brief = `It's "$(echo run)" \`echo run\` $& \\ {brief}\n* two`;

  function output(command, text = brief) {
    const file = join(tempFolder(), "brief.md");
    writeFileSync(file, text);
    const [program, ...args] = placeBrief(command, text, file);
    return execFileSync(program, args, { env: { ...process.env, HOLDPOINT_BRIEF: file }, encoding: "utf8" });
  }

  it("arrives as text in an argument", () => {
    expect(output(["printf", "%s", "<{brief}>"])).toBe(`<${brief}>`);
  });

  it.each(["\\<{brief}\\>", '"<{brief}>"', "'<{brief}>'"])("arrives as text in a script, as %s", (word) => {
    expect(output(["env", "sh", "-ec", `printf %s ${word}`])).toBe(`<${brief}>`);
  });

  it("points to the file when it is too long for an argument", () => {
    for (const command of [
      ["echo", "{brief}"],
      ["sh", "-c", "env echo {brief}"],
    ]) {
      expect(output(command, "x".repeat(200_000))).toMatch(/read all of the file .*brief\.md/);
    }
  });
});
