import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../support/cli.ts";

const FORBIDDEN = {
  "api/a.ts": "../client/index.ts",
  "telegram/a.ts": "../api/endpoint.ts",
  "contract/b.ts": "../client/index.ts",
  "actions/a.ts": "../api/asks.ts",
  "actions/b.ts": "../http/app.ts",
  "session/a.ts": "../actions/answer.ts",
  "session/b.ts": "../task/object.ts",
  "workspace/deep/a.ts": "../../pages/inbox.tsx",
  "records/a.ts": "../task/object.ts",
  "storage/a.ts": "../session/object.ts",
  "rules/a.ts": "../records/schema.ts",
  "rules/b.ts": "../env.ts",
  "contract/a.ts": "../rules/decide.ts",
  "client/adapters/a.ts": "../../rules/decide.ts",
  "react/a.ts": "../client/index.ts",
  "cli/commands/a.ts": "../../auth/tokens.ts",
};

const ALLOWED = {
  "api/ok.ts": "../actions/answer.ts",
  "telegram/ok.ts": "../actions/answer.ts",
  "delivery/ok.ts": "../telegram/channel.ts",
  "session/ok.ts": "../env.ts",
  "task/ok.ts": "../rules/session/state.ts",
  "rules/ok.ts": "../contract/session.ts",
  "client/ok.ts": "../contract/ask.ts",
  "cli/ok.ts": "@modelcontextprotocol/client/stdio",
};

/** The files that break `rule`, in a project that has only these sources. */
function refusedBy(rule, sources) {
  const project = tempFolder();
  copyFileSync("biome.json", join(project, "biome.json"));
  for (const [file, source] of Object.entries(sources)) {
    mkdirSync(dirname(join(project, "src", file)), { recursive: true });
    writeFileSync(join(project, "src", file), source);
  }
  const args = ["lint", "--vcs-enabled=false", "--reporter=github", "src"];
  const { stdout } = spawnSync(resolve("node_modules/.bin/biome"), args, { cwd: project, encoding: "utf8" });
  const errors = stdout.matchAll(new RegExp(`::error .*${rule},file=(?:[^,]*/)?src/([^,]+)`, "g"));
  return [...errors].map(([, file]) => file).sort();
}

const importing = (target) => `import { x as other } from "${target}";\nexport const x = () => other();\n`;

it("the linter refuses imports that point the wrong way, and only those", () => {
  const sources = Object.entries({ ...FORBIDDEN, ...ALLOWED }).map(([file, target]) => [
    file,
    importing(target),
  ]);
  expect(refusedBy("noRestrictedImports", Object.fromEntries(sources))).toEqual(
    Object.keys(FORBIDDEN).sort(),
  );
});

it("the linter refuses an import circle, unless it is one of types alone", () => {
  const refused = refusedBy("noImportCycles", {
    "pages/a.ts": importing("./b.ts"),
    "pages/b.ts": importing("./deep/c.ts"),
    "pages/deep/c.ts": importing("../a.ts"),
    "pages/outside.ts": importing("./a.ts"),
    "pages/stub.ts":
      'import type { x as other } from "./object.ts";\nexport const x = (): typeof other | null => null;\n',
    "pages/object.ts": importing("./stub.ts"),
  });
  expect(refused).toEqual(["pages/a.ts", "pages/b.ts", "pages/deep/c.ts"]);
});
