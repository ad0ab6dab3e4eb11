import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { build } from "esbuild";
import { defineRequire, workerOptions } from "../../scripts/worker-options.mjs";
import { PROJECT_FILES } from "../projects.ts";

const SOURCE = resolve("src") + sep;

/** The source files that the tests import, directly or through their helpers. */
function importedByTests() {
  const [seen, sources] = [new Set(), new Set()];
  function visit(file) {
    if (file.startsWith(SOURCE)) return sources.add(file);
    if (seen.has(file)) return;
    seen.add(file);
    for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from|import) "(\.[^"]+)"/g))
      visit(resolve(dirname(file), path));
  }
  for (const file of globSync([...PROJECT_FILES.workers.include, "test/support/migrate.ts"]))
    visit(resolve(file));
  return sources;
}

async function bundle() {
  mkdirSync("node_modules/.cache", { recursive: true });
  const outdir = mkdtempSync(resolve("node_modules/.cache/worker-"));
  process.once("exit", () => rmSync(outdir, { recursive: true, force: true }));
  await build({
    ...workerOptions,
    entryPoints: [...importedByTests()],
    outbase: "src",
    outdir,
    outExtension: { ".js": ".mjs" },
    splitting: true,
    banner: { js: defineRequire('"/"') },
  });
  return outdir;
}

/**
 * Every workerd test file loads the Worker anew, and a module at a time that takes far longer than its
 * tests. So src/ is bundled once, in chunks that the Worker and the tests share.
 */
export function bundledWorker() {
  let bundling;
  return {
    name: "bundled-worker",
    enforce: "pre",
    // The pool has Vite rewrite every module, which makes each slow to load and to run. The bundle needs none of it.
    config: {
      order: "post",
      handler({ test }) {
        test.server.deps = { inline: [/^(?!.*\.cache.worker-)/], external: [/\.cache.worker-/] };
      },
    },
    async resolveId(id, importer) {
      const file = importer && id.startsWith(".") ? resolve(dirname(importer), id) : "";
      if (!file.startsWith(SOURCE)) return null;
      bundling ??= bundle();
      return join(await bundling, relative(SOURCE, file).replace(/\.tsx?$/, ".mjs"));
    },
  };
}
