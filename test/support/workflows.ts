import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll } from "vitest";
import { tempFolder } from "./cli.ts";

const running = new Set();
afterAll(() => Promise.all([...running].map((each) => each.dispose())));

/** Bundles a Worker against the built SDK, and runs it with the real local Workflows, bound as REFUNDS. */
export async function startWorkflowWorker(entry, options) {
  const bundled = await build({
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    write: false,
    external: ["cloudflare:*"],
  });
  const resourcePersistencePath = tempFolder();
  const worker = {
    name: "refunds",
    modules: true,
    script: bundled.outputFiles[0].text,
    compatibilityDate: "2026-08-22",
    workflows: { REFUNDS: { name: "refunds", className: "Refund" } },
    ...options,
  };
  let miniflare;
  const self = {
    url: undefined,
    instance: async (id) => (await miniflare.getBindings()).REFUNDS.get(id),
    status: async (id) => (await self.instance(id)).status(),
    create: async (params) => (await (await miniflare.getBindings()).REFUNDS.create({ params })).id,
    /** Starts it again on the same port and storage, with these bindings added. */
    async restart(bindings = {}) {
      await miniflare?.dispose();
      running.delete(miniflare);
      worker.bindings = { ...worker.bindings, ...bindings };
      const port = self.url ? Number(new URL(self.url).port) : 0;
      // The failures that these tests cause would be logged as errors.
      const settings = {
        host: "127.0.0.1",
        port,
        cf: false,
        resourcePersistencePath,
        handleStructuredLogs() {},
      };
      miniflare = new Miniflare(convertV4MiniflareOptions({ ...settings, workers: [worker] }));
      running.add(miniflare);
      self.url = (await miniflare.ready).origin;
      return self;
    },
  };
  return self.restart();
}
