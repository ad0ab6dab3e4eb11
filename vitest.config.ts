import { execFileSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
import { PROJECT_FILES } from "./test/projects.ts";
import { bundledWorker } from "./test/support/bundled-worker.ts";

// The Worker imports the file that this generates.
execFileSync(process.execPath, ["scripts/build-assets.mjs"], { stdio: "inherit" });

Object.assign(process.env, {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  // The tests start Node some thousand times, mostly to load the same few large libraries.
  NODE_COMPILE_CACHE: resolve("node_modules/.cache/node"),
});

const workerd = cloudflareTest(async () => ({
  main: "test/support/worker.ts",
  wrangler: { configPath: "wrangler.toml" },
  miniflare: {
    bindings: {
      HOLDPOINT_SETUP_TOKEN: "test-setup-token",
      HOLDPOINT_SECRET_KEY: "test-secret-key-".repeat(3),
      TEST_MIGRATIONS: await readD1Migrations("migrations"),
    },
  },
}));

export default defineConfig({
  test: {
    silent: "passed-only",
    // The pool loads the Worker anew for each alarm, so one that rings as a finished file is torn down fails to.
    onUnhandledError: ({ name, message }) =>
      !(name === "EnvironmentTeardownError" && message.includes("Closing rpc")),
    // The default leaves a core free, but many of these tests wait for a lease or an alarm.
    maxWorkers: availableParallelism() + 1,
    projects: [
      {
        // Every other folder: plain Node, with no server and no build.
        test: {
          name: "node",
          ...PROJECT_FILES.node,
          testTimeout: 30_000,
        },
      },
      {
        plugins: [bundledWorker(), workerd],
        test: {
          name: "workers",
          ...PROJECT_FILES.workers,
          setupFiles: ["test/support/migrate.ts"],
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 15_000 } },
        },
      },
      {
        // These run what is in dist/, so build first.
        test: {
          name: "e2e",
          ...PROJECT_FILES.e2e,
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
});
