import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { readFileSync, statfsSync } from "node:fs";
import { convertV4MiniflareOptions, Miniflare, Response, type V4WorkerOptions } from "miniflare";
import { signalWhenGone } from "../../../bin/launcher.js";
import { packagePath } from "../package.ts";
import { BATCH_WORKER, batchOn, migrate } from "./migrate.ts";
import { keepRecordsCompact, warn } from "./shrink.ts";
import { readWorkerConfig, type WorkerConfig } from "./worker-config.ts";

export interface RuntimeOptions {
  host: string;
  port: number;
  storage: string;
  vars: Record<string, string>;
  /** New asks a minute per agent. Zero lifts the limit. */
  askRate?: number;
}

export interface Runtime {
  port: number;
  pid: number | undefined;
  /** Resolves when workerd ends, for whatever reason. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

/**
 * Stands where Cloudflare's edge would. It exports `fetch` alone, since workerd offers a socket's callers
 * every method of the default export, and it restores the scheme that a TLS proxy took off.
 */
const EDGE = `
import worker from "./worker.js";
export * from "./worker.js";
export default {
  fetch(request, env, context) {
    const secure = /^https\\b/i.test(request.headers.get("X-Forwarded-Proto") ?? "");
    const seen = secure ? new Request(request.url.replace(/^http:/, "https:"), request) : request;
    return worker.fetch(seen, env, context);
  },
};`;

/** What one large write may need. A write that fails also frees what it took, so a full disk is seldom at zero. */
const FULL_BELOW = { bytes: 8 * 1024 * 1024, files: 100 };

let workerd: ChildProcess | undefined;

// Miniflare hides its child process, which would outlive a `kill -9` of this one and keep the port.
subscribe("child_process", (message) => {
  const child = (message as { process: ChildProcess }).process;
  child.once("spawn", () => {
    if (!child.spawnargs.includes("--control-fd=3")) return;
    workerd = child;
    child.once("exit", signalWhenGone(child.pid, "KILL"));
  });
});

/** Migrates the database, then runs the Worker's bundle on workerd. The benchmark adapts it to run its peers. */
export async function startRuntime(
  options: RuntimeOptions,
  adapt = (worker: V4WorkerOptions) => worker,
): Promise<Runtime> {
  const config = readWorkerConfig();
  const [database] = config.d1_databases;
  const configure = (worker: V4WorkerOptions) =>
    convertV4MiniflareOptions({
      // Miniflare's own entry socket has debugging routes and obeys MF-* headers, so it stays on loopback.
      host: "127.0.0.1",
      port: 0,
      cf: false,
      logRequests: false,
      resourcePersistencePath: options.storage,
      handleStructuredLogs: printLog,
      workers: [
        {
          name: config.name,
          compatibilityDate: config.compatibility_date,
          // A socket that compresses holds 150 KB for it, and most sockets only wait.
          compatibilityFlags: [...config.compatibility_flags, "no_web_socket_compression"],
          d1Databases: { [database.binding]: database.database_name },
          ...worker,
        },
      ],
    });

  // The database comes up alone first, so that no request or alarm meets an old schema.
  const password = crypto.randomUUID();
  await start(
    configure({ modules: true, script: BATCH_WORKER, bindings: { PASSWORD: password } }),
    async (miniflare) => {
      await migrate(batchOn(miniflare, password), packagePath(database.migrations_dir));
      await miniflare.dispose();
    },
  );
  await keepRecordsCompact(options.storage).catch(warn);
  return start(configure(adapt(holdpointWorker(config, options))), async (miniflare) => {
    const port = Number((await miniflare.unsafeGetDirectURL()).port || 80);
    const ended = new Promise<void>((resolve) => workerd?.once("exit", () => resolve()));
    return { port, pid: workerd?.pid, ended, stop: () => miniflare.dispose() };
  });
}

async function start<Result>(
  options: ConstructorParameters<typeof Miniflare>[0],
  use: (miniflare: Miniflare) => Promise<Result>,
): Promise<Result> {
  const miniflare = newMiniflare(options);
  try {
    return await use(miniflare);
  } catch (error) {
    // Disposing repeats a failure to start.
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}

function holdpointWorker(config: WorkerConfig, options: RuntimeOptions): V4WorkerOptions {
  const [{ name, namespace_id, simple }] = config.ratelimits;
  const limit = options.askRate ?? simple.limit;
  const bundle = readFileSync(packagePath(config.main), "utf8");
  return {
    modulesRoot: packagePath("dist"),
    modules: [
      { type: "ESModule", path: packagePath("dist/edge.js"), contents: EDGE },
      { type: "ESModule", path: packagePath("dist/worker.js"), contents: bundle },
    ],
    bindings: options.vars,
    serviceBindings: { DISK: () => new Response(null, { status: isFull(options.storage) ? 507 : 204 }) },
    durableObjects: Object.fromEntries(
      config.durable_objects.bindings.map((each) => [
        each.name,
        { className: each.class_name, useSQLite: true },
      ]),
    ),
    ratelimits: limit > 0 ? { [name]: { namespace_id, simple: { ...simple, limit } } } : {},
    unsafeDirectSockets: [{ host: options.host, port: options.port }],
  };
}

function isFull(folder: string): boolean {
  const { bavail, bsize, files, ffree } = statfsSync(folder);
  return bavail * bsize < FULL_BELOW.bytes || (files > 0 && ffree < FULL_BELOW.files);
}

/** In a terminal, a line for each request would scroll the sign-in link and the key away. */
function printLog({ message }: { message: string }): void {
  if (!(process.stderr.isTTY && message.includes('"level":"info"'))) console.error(message);
}

/** Miniflare answers these signals by exiting at once with an error status. The caller decides instead. */
function newMiniflare(options: ConstructorParameters<typeof Miniflare>[0]): Miniflare {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const ours = new Set(signals.flatMap((signal) => process.listeners(signal)));
  const miniflare = new Miniflare(options);
  for (const signal of signals) {
    for (const listener of process.listeners(signal)) if (!ours.has(listener)) process.off(signal, listener);
  }
  return miniflare;
}
