// Builds dist/: the Worker, the CLI, the SDK and the React components. `node scripts/build.mjs worker cli` builds only those.
import { execFile } from "node:child_process";
import { globSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { prebuiltOpenApi } from "./build-openapi.mjs";
import { defineRequire, shared, workerOptions } from "./worker-options.mjs";

process.chdir(`${import.meta.dirname}/..`);

/** These two are most of the hook's code, and few of its runs need them. It loads the CLI's own copies. */
const largeRulesApart = {
  name: "large-rules-apart",
  setup(build) {
    build.onResolve({ filter: /rules\/(json|credentials\/mask)\.ts$/ }, ({ path }) => ({
      path: `./${basename(path, ".ts")}.js`,
      external: true,
    }));
  },
};

const parts = {
  // Wrangler uploads this file as it is, and `holdpoint serve` runs it.
  async worker() {
    await import("./build-assets.mjs");
    await build({
      ...workerOptions,
      entryPoints: ["src/worker.ts"],
      outfile: "dist/worker/index.js",
      banner: { js: defineRequire('"/"') },
      plugins: [prebuiltOpenApi(workerOptions)],
    });
  },

  async cli() {
    const options = { ...shared, platform: "node", mainFields: ["module", "main"], external: ["miniflare"] };
    await Promise.all([
      // Split, so that a command loads only what it imports with `import()`.
      build({
        ...options,
        entryPoints: ["src/cli/main.ts", "src/rules/json.ts", "src/rules/credentials/mask.ts"],
        entryNames: "[name]",
        outdir: "dist/cli",
        splitting: true,
        banner: { js: defineRequire("import.meta.url") },
      }),
      // One CommonJS file starts fastest: `import` of a built-in module also loads all that it could need.
      build({
        ...options,
        entryPoints: ["src/cli/hook/main.ts"],
        outfile: "dist/cli/hook.cjs",
        format: "cjs",
        plugins: [largeRulesApart],
        define: { "import.meta.url": "__moduleUrl" },
        banner: { js: '"use strict"; const __moduleUrl = require("node:url").pathToFileURL(__filename);' },
      }),
    ]);
  },

  async client() {
    const entryPoints = globSync(["src/client/index.ts", "src/client/adapters/*.ts"]);
    await build({
      ...shared,
      entryPoints,
      outbase: "src/client",
      outdir: "dist/client",
      platform: "neutral",
      splitting: true,
      mainFields: ["module", "main"],
      // A devDependency is not installed with the package, so what the SDK uses of one is bundled.
      external: ["node:*", ...Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })],
    });
  },

  // Not minified: the product that imports it does that.
  react: () =>
    build({
      ...shared,
      entryPoints: ["src/react/index.ts", "src/react/styles.css"],
      outdir: "dist/react",
      charset: "utf8",
      external: ["react"],
      // `createElement` compiles to less than the JSX runtime's calls do.
      tsconfigRaw: { compilerOptions: { jsxFactory: "createElement", jsxFragmentFactory: "Fragment" } },
      inject: ["src/react/react.ts"],
      banner: { js: '"use client";' },
    }),

  async types() {
    const tsc = ["node_modules/typescript/bin/tsc", "-p", "tsconfig.sdk.json"];
    await promisify(execFile)(process.execPath, tsc).catch((error) => {
      throw new Error(`tsc could not write the SDK's types:\n${error.stdout}${error.stderr}`);
    });
  },
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
try {
  await Promise.all(
    wanted.map((name) => {
      if (!Object.hasOwn(parts, name)) throw new Error(`The parts are ${Object.keys(parts).join(", ")}.`);
      rmSync(`dist/${name}`, { recursive: true, force: true });
      return parts[name]();
    }),
  );
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
