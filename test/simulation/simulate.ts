import { globSync, readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { build } from "esbuild";
import * as fc from "fast-check";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { parse } from "smol-toml";
import { scenario } from "./scenario.ts";

async function startWorker() {
  const migrations = globSync("migrations/*.sql")
    .sort()
    .flatMap((file) => readFileSync(file, "utf8").split("--> statement-breakpoint"));
  const { outputFiles } = await build({
    entryPoints: ["test/simulation/inside/worker.ts"],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*", ...builtinModules],
    loader: { ".sql": "text" },
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom("/");',
    },
  });
  const config = parse(readFileSync("wrangler.toml", "utf8"));
  const objects = config.durable_objects.bindings.map(({ name, class_name }) => [
    name,
    { className: class_name, useSQLite: true },
  ]);
  return new Miniflare(
    convertV4MiniflareOptions({
      modules: [{ type: "ESModule", path: "index.js", contents: outputFiles[0].text }],
      compatibilityDate: config.compatibility_date,
      compatibilityFlags: config.compatibility_flags,
      d1Databases: ["DB"],
      durableObjects: Object.fromEntries(objects),
      bindings: {
        HOLDPOINT_SETUP_TOKEN: "setup",
        HOLDPOINT_SECRET_KEY: "simulation-".repeat(4),
        MIGRATIONS: migrations,
      },
      cf: false,
      // workerd reports each crash that the simulation causes.
      handleStructuredLogs() {},
    }),
  );
}

/** Runs seeded scenarios until this many operations are done, and counts what happened. Throws on a violation. */
export async function simulate({ seed, operations, shrink = false, onProgress = () => {} }) {
  const worker = await startWorker();
  const counts = { operations: 0 };
  const property = fc.asyncProperty(scenario, async (steps) => {
    const response = await worker.dispatchFetch("http://simulation/", {
      method: "POST",
      body: JSON.stringify(steps),
    });
    if (!response.ok) throw new Error(await response.text());
    for (const [name, count] of Object.entries(await response.json()))
      counts[name] = (counts[name] ?? 0) + count;
  });
  try {
    for (let next = seed; counts.operations < operations; next++) {
      await fc.assert(property, { seed: next, numRuns: 1, endOnFailure: !shrink }).catch((error) => {
        throw new Error(`Seed ${next}: ${error.cause?.message}${shrink ? `\n\n${error.message}` : ""}`);
      });
      onProgress(counts);
    }
    return counts;
  } finally {
    await worker.dispose();
  }
}
