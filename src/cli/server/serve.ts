import { once } from "node:events";
import { type Addresses, addressesOf, checkCanListen } from "./addresses.ts";
import { bannerJson, bannerText } from "./banner.ts";
import { DataFolder } from "./data-folder.ts";
import { fileLimit } from "./file-limit.ts";
import type { ServeFlags } from "./flags.ts";
import { createOwnerAndAgent } from "./owner.ts";
import { Reclaimer } from "./reclaim.ts";
import { startRuntime } from "./runtime.ts";

/** A runtime that ends sooner than this after a restart is not worth another. */
const STEADY_MS = 10_000;

/** Runs the server until a signal asks it to stop. */
export async function serve(flags: ServeFlags): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());
  const folder = new DataFolder(flags.data);
  const release = await folder.claim();
  let reclaiming: Promise<void> | undefined;
  try {
    folder.checkWhole();
    await checkCanListen(flags.host, flags.port);
    reclaiming = new Reclaimer(folder).run(stop.signal);
    await supervise(flags, folder, stop.signal);
  } catch (error) {
    // Ctrl-C reaches workerd too, and so fails a start that is under way.
    if (!stop.signal.aborted) throw error;
  } finally {
    stop.abort();
    await reclaiming;
    release();
  }
}

/** Restarts a crashed runtime itself: Miniflare would, but with the old start time and no wake-up call. */
async function supervise(flags: ServeFlags, folder: DataFolder, stop: AbortSignal): Promise<void> {
  const stopped = once(stop, "abort");
  let { port } = flags;
  let crashedAt = 0;
  while (!stop.aborted) {
    const runtime = await startRuntime({
      ...flags,
      port,
      storage: folder.storage,
      vars: workerVars(flags, folder),
    });
    try {
      port = runtime.port;
      const addresses = addressesOf(flags.host, port, flags.publicUrl);
      await wake(addresses);
      folder.announce({ ...addresses, pid: process.pid, runtimePid: runtime.pid });
      if (!crashedAt) await greet(addresses, flags, folder);
      await Promise.race([stopped, runtime.ended]);
    } finally {
      await runtime.stop();
    }
    if (stop.aborted) return;
    if (Date.now() - crashedAt < STEADY_MS) throw new Error("The runtime (workerd) keeps crashing.");
    crashedAt = Date.now();
    console.error("The runtime (workerd) ended unexpectedly. Restarting it.");
  }
}

function workerVars(flags: ServeFlags, folder: DataFolder): Record<string, string> {
  const vars = {
    HOLDPOINT_SETUP_TOKEN: setupToken(folder),
    HOLDPOINT_SECRET_KEY: process.env.HOLDPOINT_SECRET_KEY || folder.secret("secret-key"),
    HOLDPOINT_PUBLIC_URL: flags.publicUrl,
    HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS: flags.allowPrivateWebhooks,
    HOLDPOINT_TELEGRAM_API: process.env.HOLDPOINT_TELEGRAM_API,
    HOLDPOINT_SLACK_API: process.env.HOLDPOINT_SLACK_API,
    HOLDPOINT_STARTED_AT: Date.now(),
    HOLDPOINT_FILE_LIMIT: fileLimit(),
    HOLDPOINT_RESTORED_AT: folder.state().restoredAt,
  };
  return Object.fromEntries(
    Object.entries(vars).flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])),
  );
}

function setupToken(folder: DataFolder): string {
  return process.env.HOLDPOINT_SETUP_TOKEN || folder.secret("setup-token");
}

/** The first request starts the Worker's background work. */
async function wake({ localUrl }: Addresses): Promise<void> {
  const health = await fetch(`${localUrl}/health`);
  const report = await health.text();
  if (!health.ok) throw new Error(`The server started, but /health answered ${health.status}: ${report}`);
}

async function greet(addresses: Addresses, flags: ServeFlags, folder: DataFolder): Promise<void> {
  const ownSetupToken = Boolean(process.env.HOLDPOINT_SETUP_TOKEN);
  const isFirstStart = !folder.state().welcomed;
  const welcome =
    isFirstStart && !ownSetupToken ? await createOwnerAndAgent(addresses, setupToken(folder)) : undefined;
  const started = { ...addresses, data: folder.path, welcome, ownSetupToken };
  // Noted just before printing: a key that was shown must never be replaced by the next start.
  if (isFirstStart) folder.setState({ ...folder.state(), welcomed: true });
  console.log(flags.json ? bannerJson(started) : bannerText(started));
}
