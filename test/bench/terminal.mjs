// `npm run bench:terminal [-- --megabytes 500 --keys 200]`: fails if a key's echo takes 30 ms at the median,
// or if `holdpoint terminal` reaches 200 MB.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { launchBrowser, signedInPage } from "../support/browser.ts";
import { peakMemory, printer } from "./memory.mjs";
import { startHoldpoint } from "./servers.mjs";
import { median, percentile } from "./statistics.mjs";
import { attached, watch } from "./watcher.mjs";

const BIN = join(import.meta.dirname, "../../bin/holdpoint.js");
const BOUND = { ms: 30, megabytes: 200 };
const BETWEEN_KEYS_MS = 80;

const { values } = parseArgs({
  options: { megabytes: { type: "string", default: "500" }, keys: { type: "string", default: "200" } },
});
const printed = Number(values.megabytes) * 1e6;
const server = await startHoldpoint();
const env = { HOLDPOINT_URL: server.url, HOLDPOINT_KEY: server.key };
let failed = false;

async function timeKeys(name, press) {
  const times = [];
  for (let count = 0; count < Number(values.keys); count++) {
    await sleep(BETWEEN_KEYS_MS);
    times.push(await press());
  }
  console.log(`| ${name} | ${median(times).toFixed(1)} ms | ${percentile(times, 0.95).toFixed(1)} ms |`);
  failed ||= !(median(times) < BOUND.ms);
}

console.log("| A key's echo | Median | 95th percentile |\n| --- | --- | --- |");
// The history is full, since each frame costs by its rows.
const command = ["sh", "-c", '"$@"; echo; echo ready; exec cat', "sh", ...printer("coloured lines", 50_000)];
const cli = spawn(process.execPath, [BIN, "terminal", "--task", "echo", "--", ...command], {
  env: { ...process.env, ...env },
  stdio: "ignore",
});
process.on("exit", () => cli.kill());
const session = await attached(server, "echo");
const watcher = await watch(server, session);
while (!watcher.rows.includes("ready")) await once(watcher, "screen");
await timeKeys("To a watcher's socket", async () => {
  const before = watcher.rows.join("");
  const sentAt = performance.now();
  watcher.send({ type: "input", text: "x" });
  while (watcher.rows.join("") === before) await once(watcher, "screen");
  return performance.now() - sentAt;
});
watcher.close();

const browser = await launchBrowser();
const page = await signedInPage(browser, { signInUrl: () => server.signInUrl }, {});
await page.goto(session.url);
await page.locator(".xterm-rows").getByText("ready").waitFor();
await page.locator(".xterm textarea").focus();
await timeKeys("From keydown to the page's DOM, in Chromium", async () => {
  await page.evaluate(() => {
    const rows = document.querySelector(".xterm-rows");
    const length = () => rows.textContent.split("z").length;
    const before = length();
    let pressedAt;
    const press = () => {
      pressedAt = performance.now();
    };
    addEventListener("keydown", press, { capture: true, once: true });
    window.echoed = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (length() === before) return;
        observer.disconnect();
        resolve(performance.now() - pressedAt);
      });
      observer.observe(rows, { childList: true, subtree: true });
    });
  });
  await page.keyboard.press("z");
  return page.evaluate(() => window.echoed);
});
await browser.close();
cli.kill();

console.log(`\n| ${values.megabytes} MB of | Peak memory | Time | Frames |\n| --- | --- | --- | --- |`);
const cases = [
  ["lines", 0],
  ["coloured lines", 0],
  ["one endless line", 0],
  ["lines", 5],
];
for (const [index, [shape, readerDelayMs]] of cases.entries()) {
  const task = `memory-${index}`;
  // The pause lets the two watchers join first.
  const args = [
    "terminal",
    "--task",
    task,
    "--",
    "sh",
    "-c",
    'sleep 2; "$@"',
    "sh",
    ...printer(shape, printed),
  ];
  const measuring = peakMemory(args, env, { readerDelayMs });
  const flooded = await attached(server, task);
  const watchers = await Promise.all([watch(server, flooded), watch(server, flooded, { stalled: true })]);
  const { megabytes, bytes, code, seconds } = await measuring;
  for (const each of watchers) each.close();
  const name = readerDelayMs > 0 ? `${shape}, read slowly` : shape;
  console.log(`| ${name} | ${megabytes.toFixed(0)} MB | ${seconds.toFixed(1)} s | ${watchers[0].frames} |`);
  // A pty adds a return to each line feed.
  if (megabytes < BOUND.megabytes && bytes >= printed && code === 0) continue;
  console.error(
    `Failed: the bound is ${BOUND.megabytes} MB. It passed on ${bytes} bytes and exited ${code}.`,
  );
  failed = true;
}
process.exit(failed ? 1 : 0);
