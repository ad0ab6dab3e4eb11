import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it } from "vitest";
import { whilePaused } from "../../src/cli/backup/pause.ts";
import { startProcess, tempFolder } from "../support/cli.ts";

const file = join(tempFolder(), "written");
const write = `const write = () => fs.appendFileSync(${JSON.stringify(file)}, "x")`;
const writer = startProcess(process.execPath, [
  "-e",
  `${write}; write(); console.log("ready"); setInterval(write, 1)`,
]);
await writer.waitFor(/ready/);

const server = { pid: process.pid, runtimePid: writer.child.pid };
const size = () => statSync(file).size;
const carriesOn = (from = size()) => expect.poll(size, { timeout: 10_000 }).toBeGreaterThan(from);

it("nothing is written during a pause, and writing goes on afterwards", async () => {
  const [before, after] = await whilePaused(server, () => {
    const first = size();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    return [first, size()];
  });
  expect(after).toBe(before);
  await carriesOn();
});

it("a backup that is killed with -9 does not leave the server paused", async () => {
  const script = `
    const { whilePaused } = await import(${JSON.stringify(resolve("src/cli/backup/pause.ts"))});
    await whilePaused(${JSON.stringify(server)}, () => process.kill(process.pid, "SIGKILL"));`;
  const { signal } = await startProcess(process.execPath, ["--input-type=module", "-e", script]).exited;
  expect(signal).toBe("SIGKILL");
  await carriesOn();
});

it("signals no process that is not the server's child", async () => {
  const elsewhere = { ...server, pid: process.pid + 1 };
  await expect(whilePaused(elsewhere, size)).rejects.toThrow("cannot be paused from here");
});
