import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../support/cli.ts";

const FORBIDDEN = {
  "api/a.ts": "../client/index.ts",
  "actions/a.ts": "../api/asks.ts",
  "actions/b.ts": "../http/app.ts",
  "session/a.ts": "../actions/answer.ts",
  "workspace/deep/a.ts": "../../pages/inbox.tsx",
  "records/a.ts": "../task/object.ts",
  "storage/a.ts": "../session/object.ts",
  "rules/a.ts": "../records/schema.ts",
  "rules/b.ts": "../env.ts",
  "contract/a.ts": "../rules/decide.ts",
  "client/adapters/a.ts": "../../rules/decide.ts",
  "cli/commands/a.ts": "../../auth/tokens.ts",
};

const ALLOWED = {
  "api/ok.ts": "../actions/answer.ts",
  "telegram/ok.ts": "../actions/answer.ts",
  "delivery/ok.ts": "../telegram/channel.ts",
  "session/ok.ts": "../env.ts",
  "rules/ok.ts": "../contract/session.ts",
  "client/ok.ts": "../contract/ask.ts",
  "cli/ok.ts": "@modelcontextprotocol/client/stdio",
};

it("the linter refuses imports that point the wrong way, and only those", () => {
  const project = tempFolder();
  copyFileSync("biome.json", join(project, "biome.json"));
  for (const [file, target] of Object.entries({ ...FORBIDDEN, ...ALLOWED })) {
    mkdirSync(dirname(join(project, "src", file)), { recursive: true });
    writeFileSync(join(project, "src", file), `import { x } from "${target}";\nx();\n`);
  }

  const args = ["lint", "--vcs-enabled=false", "--reporter=github", "src"];
  const { stdout } = spawnSync(resolve("node_modules/.bin/biome"), args, { cwd: project, encoding: "utf8" });

  const refused = [...stdout.matchAll(/noRestrictedImports,file=(?:[^,]*\/)?src\/([^,]+)/g)].map(
    ([, file]) => file,
  );
  expect(refused.sort()).toEqual(Object.keys(FORBIDDEN).sort());
});
