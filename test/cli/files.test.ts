import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readJson, readText } from "../../src/cli/files.ts";
import { tempFolder } from "../support/cli.ts";

const TEXT = '{"question": "Café?"}';

it.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-16LE", Buffer.from(TEXT, "utf16le")],
  ["UTF-16BE", Buffer.from(TEXT, "utf16le").swap16()],
])("reads %s that has no byte order mark", async (_, bytes) => {
  const file = join(tempFolder(), "input");
  writeFileSync(file, bytes);
  expect([await readText(file), await readJson(file)]).toEqual([TEXT, { question: "Café?" }]);
});
