// Packs a built checkout: `node scripts/pack.mjs [--to FOLDER] [server] [client] [python]`, by default all three.
import { execFileSync } from "node:child_process";
import { cpSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix, resolve } from "node:path";
import { parseArgs } from "node:util";
import manifest from "../package.json" with { type: "json" };
import { condaProgram } from "./conda.mjs";

const { values, positionals } = parseArgs({
  options: { to: { type: "string", default: "." } },
  allowPositionals: true,
});
const destination = resolve(values.to);
mkdirSync(destination, { recursive: true });
process.chdir(`${import.meta.dirname}/..`);

const run = (command, args, cwd) => execFileSync(command, args, { cwd, stdio: "inherit" });
const npmPack = (folder) =>
  run("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", destination], folder);

/** The SDK's types are inferred from Zod schemas, but it runs none of Zod, which would be most of the install. */
function copyZodTypes(types) {
  const declarations = globSync("**/*.d.ts", { cwd: types });
  for (const file of globSync(["LICENSE", "index.d.ts", "v4/{classic,core,locales}/*.d.ts"], {
    cwd: "node_modules/zod",
  }))
    cpSync(join("node_modules/zod", file), join(types, "zod", file));
  for (const file of declarations) {
    const zod = posix.relative(dirname(file), "zod/index.js");
    const path = join(types, file);
    writeFileSync(path, readFileSync(path, "utf8").replace(/(?<=from |import\()"zod"/g, `"${zod}"`));
  }
}

const artefacts = {
  server: () => npmPack("."),

  // All that the package exports, without the server, the CLI or any dependency.
  client() {
    const folder = mkdtempSync(join(tmpdir(), "holdpoint-client-"));
    try {
      const { version, license, type, exports, peerDependencies, peerDependenciesMeta } = manifest;
      const exported = new Set(JSON.stringify(exports).match(/dist\/\w+/g));
      for (const path of [...exported, "LICENSE"]) cpSync(path, join(folder, path), { recursive: true });
      copyZodTypes(join(folder, "dist/types"));
      const about = {
        name: "holdpoint-client",
        version,
        description: "Holdpoint's SDK and components, without its server.",
      };
      const light = { ...about, license, type, exports, peerDependencies, peerDependenciesMeta };
      writeFileSync(join(folder, "package.json"), JSON.stringify(light, null, 2));
      npmPack(folder);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  },

  python: () =>
    run(condaProgram("python"), ["-m", "hatchling", "build", "-t", "wheel", "-d", destination], "python"),
};

for (const name of positionals.length > 0 ? positionals : Object.keys(artefacts)) {
  if (!Object.hasOwn(artefacts, name))
    throw new Error(`The artefacts are ${Object.keys(artefacts).join(", ")}.`);
  artefacts[name]();
}
