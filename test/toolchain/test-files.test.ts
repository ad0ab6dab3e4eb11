import { globSync, readFileSync } from "node:fs";
import { dirname, join, matchesGlob, resolve } from "node:path";
import { expect, it } from "vitest";
import { PROJECT_FILES } from "../projects.ts";

const files = globSync("test/**/*.{ts,tsx,mts,js,jsx,mjs}", { exclude: ["**/node_modules"] });
const read = (file) => readFileSync(file, "utf8");
const isTestFile = (file) => /\.(test|spec)\.\w+$/.test(file);

// A folder with a configuration of its own is run by a script of its own.
const ownConfigs = globSync("test/*/vitest.config.ts").map(
  async (file) => (await import(resolve(file))).default.test,
);
const projects = [...Object.values(PROJECT_FILES), ...(await Promise.all(ownConfigs))];

function projectsOf(file) {
  const matches = (globs = []) => globs.some((glob) => matchesGlob(file, glob));
  return projects.filter(({ include, exclude }) => matches(include) && !matches(exclude));
}

it("every test file belongs to exactly one project", () => {
  const testFiles = files.filter(isTestFile);
  expect(testFiles).toContain(join("test", "toolchain", "test-files.test.ts"));
  expect(testFiles.filter((file) => projectsOf(file).length !== 1)).toEqual([]);
});

it("every module that declares tests is imported by a test file", () => {
  // A set's iterator also visits what is added on the way, so this follows imports to any depth.
  const reached = new Set(files.filter((file) => projectsOf(file).length > 0));
  for (const file of reached) {
    for (const [, path] of read(file).matchAll(/^import\s(?!type\s)(?:[^;"]*from\s)?"(\.[^"]+)"/gm)) {
      const imported = join(dirname(file), path);
      if (files.includes(imported)) reached.add(imported);
    }
  }
  const declaresTests = (file) =>
    /^import \{[^}]*\b(it|test|describe)\b[^}]*\} from "vitest"/m.test(read(file));
  const topics = files.filter(declaresTests);
  expect(topics.filter((file) => !isTestFile(file))).not.toEqual([]);
  expect(topics.filter((file) => !reached.has(file))).toEqual([]);
});
