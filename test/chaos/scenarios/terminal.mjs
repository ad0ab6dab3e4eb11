import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { attached, watch } from "../../bench/watcher.mjs";
import { question } from "../stories.mjs";
import { secondsSince, startTrial, until } from "../trial.mjs";

const BIN = join(import.meta.dirname, "../../../bin/holdpoint.js");
const FLOOD_MS = 5000;
/** Each line differs, so that no frame can refer to the last. It prints until it reads a line. */
const COMMAND = 'base64 /dev/urandom & read line; kill $!; wait; echo; echo "stopped by $line"; exec cat';

/** A host of someone's own making, which sends the largest frames without being asked, as fast as they leave. */
async function floodUnasked({ server, load }) {
  const session = await load.call("start", server.key, "POST", "/v1/sessions", {});
  const address = `${server.url.replace("http", "ws")}/v1/sessions/${session.id}/terminal`;
  const socket = new WebSocket(address, { headers: { authorization: `Bearer ${server.key}` } });
  const frame = {
    cols: 500,
    rows: Array(500).fill("x".repeat(1500)),
    cursor: { x: 0, y: 0, visible: true },
    applicationCursorKeys: false,
    bracketedPaste: false,
  };
  const message = JSON.stringify({ type: "frame", watcher: "nobody", frame });
  await once(
    socket.on("error", () => {}),
    "open",
  );
  let frames = 0;
  for (const end = Date.now() + FLOOD_MS; Date.now() < end && socket.readyState === WebSocket.OPEN; frames++)
    await new Promise((resolve) => socket.send(message, () => setImmediate(resolve)));
  socket.terminate();
  return frames;
}

/** A command prints without end for nineteen watchers and one that has stalled, until one of them stops it. */
export async function terminal() {
  const trial = await startTrial();
  const { server, load } = trial;
  const cli = spawn(process.execPath, [BIN, "terminal", "--task", "flood", "--", "sh", "-c", COMMAND], {
    env: { ...process.env, HOLDPOINT_URL: server.url, HOLDPOINT_KEY: server.key },
    stdio: "ignore",
  });
  process.on("exit", () => cli.kill());
  const session = await attached(server, "flood");
  const stalled = await watch(server, session, { stalled: true });
  const watchers = await Promise.all(Array.from({ length: 19 }, () => watch(server, session)));
  load.start([question], 200);
  const [unaskedFrames] = await Promise.all([floodUnasked(trial), sleep(FLOOD_MS)]);

  const typedAt = Date.now();
  watchers[0].send({ type: "input", text: "Ada\r" });
  await until(
    "every watcher to see the flood stop",
    () => watchers.every(({ rows }) => rows.includes("stopped by Ada")),
    20,
  );
  const stoppedSeconds = secondsSince(typedAt);
  trial.check(stalled.frames === 1, `the watcher that had stalled was sent ${stalled.frames} frames`);
  await load.stop();
  for (const watcher of [stalled, ...watchers]) watcher.close();
  cli.kill();
  const frames = watchers.reduce((sum, watcher) => sum + watcher.frames, 0);
  return trial.finish({ frames, unaskedFrames, stoppedSeconds, ...trial.checkUndelayed() });
}
