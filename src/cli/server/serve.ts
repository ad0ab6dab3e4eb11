import { addressesOf, checkCanListen } from "./addresses.ts";
import { bannerJson, bannerText } from "./banner.ts";
import { DataFolder } from "./data-folder.ts";
import type { ServeFlags } from "./flags.ts";
import { createOwnerAndAgent } from "./owner.ts";
import { type Runtime, startRuntime } from "./runtime.ts";

/** Runs the server until a signal asks it to stop. */
export async function serve(flags: ServeFlags): Promise<void> {
  const stopRequested = new Promise<"stop">((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve("stop"));
  });
  const folder = new DataFolder(flags.data);
  const release = await folder.claim();
  try {
    await checkCanListen(flags.host, flags.port);
    const runtime = await startRuntime({
      ...flags,
      storage: folder.storage,
      vars: workerVars(flags, folder),
    });
    try {
      await open(runtime, flags, folder);
      if ((await Promise.race([stopRequested, runtime.ended])) !== "stop") {
        throw new Error(
          "The runtime (workerd) ended unexpectedly. Nothing acknowledged is lost: start again.",
        );
      }
    } finally {
      await runtime.stop();
    }
  } finally {
    release();
  }
}

function workerVars(flags: ServeFlags, folder: DataFolder): Record<string, string> {
  const vars = {
    HOLDPOINT_SETUP_TOKEN: setupToken(folder),
    HOLDPOINT_SECRET_KEY: process.env.HOLDPOINT_SECRET_KEY || folder.secret("secret-key"),
    HOLDPOINT_PUBLIC_URL: flags.publicUrl,
    HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS: flags.allowPrivateWebhooks,
    HOLDPOINT_TELEGRAM_API: process.env.HOLDPOINT_TELEGRAM_API,
    HOLDPOINT_STARTED_AT: Date.now(),
    HOLDPOINT_RESTORED_AT: folder.state().restoredAt,
  };
  return Object.fromEntries(
    Object.entries(vars).flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])),
  );
}

function setupToken(folder: DataFolder): string {
  return process.env.HOLDPOINT_SETUP_TOKEN || folder.secret("setup-token");
}

async function open(runtime: Runtime, flags: ServeFlags, folder: DataFolder): Promise<void> {
  const addresses = addressesOf(flags.host, runtime.port, flags.publicUrl);
  // The first request also wakes the Worker's background work.
  const health = await fetch(`${addresses.localUrl}/health`);
  const report = await health.text();
  if (!health.ok) throw new Error(`The server started, but /health answered ${health.status}: ${report}`);
  folder.announce({ ...addresses, pid: process.pid, runtimePid: runtime.pid });

  const ownSetupToken = Boolean(process.env.HOLDPOINT_SETUP_TOKEN);
  const isFirstStart = !folder.state().welcomed;
  const welcome =
    isFirstStart && !ownSetupToken ? await createOwnerAndAgent(addresses, setupToken(folder)) : undefined;
  const started = { ...addresses, data: folder.path, welcome, ownSetupToken };
  // Noted just before printing: a key that was shown must never be replaced by the next start.
  if (isFirstStart) folder.updateState({ welcomed: true });
  console.log(flags.json ? bannerJson(started) : bannerText(started));
}
