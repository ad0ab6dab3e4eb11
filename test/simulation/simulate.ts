import { existsSync, globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { builtinModules } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { build } from "esbuild";
import * as fc from "fast-check";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { parse } from "smol-toml";
import { scenario } from "./scenario.ts";

/** An object's files are never removed, so a server gives way to a fresh one after this many scenarios. */
const SCENARIOS_PER_SERVER = 400;
const SCENARIO_TIMEOUT = 300_000;
/** Files in memory cost less, and a simulated crash is an object's and never the machine's. */
const SCRATCH = existsSync("/dev/shm") ? "/dev/shm" : tmpdir();

// A larger young heap, collected on one thread, saves about a sixth of the CPU.
process.env.MINIFLARE_WORKERD_V8_FLAGS ??=
  "--min-semi-space-size=64 --max-semi-space-size=64 --single-threaded-gc";

/** The options of a server that runs scenarios. They are built once, so a long run tests one version of the source. */
export async function buildSimulator() {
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
  return {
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
    // workerd also reports each crash that the simulation causes.
    handleStructuredLogs: ({ message }) => message.includes("*** Fatal") && console.error(message),
  };
}

class Server {
  scenarios = 0;
  folder = mkdtempSync(join(SCRATCH, "holdpoint-simulation-"));

  #remove = () => rmSync(this.folder, { recursive: true, force: true });

  constructor(options) {
    process.once("exit", this.#remove);
    this.miniflare = new Miniflare(
      convertV4MiniflareOptions({ ...options, resourcePersistencePath: this.folder }),
    );
  }

  async run(steps) {
    this.scenarios++;
    const request = {
      method: "POST",
      body: JSON.stringify(steps),
      signal: AbortSignal.timeout(SCENARIO_TIMEOUT),
    };
    const response = await this.miniflare.dispatchFetch("http://simulation/", request);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  async stop() {
    await this.miniflare.dispose();
    process.off("exit", this.#remove);
    this.#remove();
  }
}

/** Runs the scenario of each seed in turn, and yields `{seed, counts}`, with `violation` if there was one. */
export async function* simulate(options, seeds, { shrink = false } = {}) {
  let server = null;
  async function run(steps) {
    server ??= new Server(options);
    const result = await server.run(steps).catch((error) => ({ counts: {}, violation: inspect(error) }));
    // A scenario that broke off may have left work under way.
    if (result.violation || server.scenarios === SCENARIOS_PER_SERVER) {
      await server.stop();
      server = null;
    }
    return result;
  }
  try {
    for (const seed of seeds) {
      let [result, failure] = [];
      const property = fc.asyncProperty(scenario, async (steps) => {
        result = await run(steps);
        if (result.violation) failure = { ...result, steps };
        return !result.violation;
      });
      await fc.assert(property, { seed, numRuns: 1, endOnFailure: !shrink }).catch((error) => {
        if (!failure) throw error;
      });
      const { counts, violation, steps } = failure ?? result;
      yield {
        seed,
        counts,
        violation: shrink && steps ? `${violation}\n\n${JSON.stringify(steps)}` : violation,
      };
    }
  } finally {
    await server?.stop();
  }
}

export function addCounts(totals, counts) {
  for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
}
