import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { BIN, startProcess, tempFolder } from "../support/cli.ts";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

// Stands in for micromamba. Its fourth argument is the prefix to fill.
const INSTALL = `/bin/mkdir -p "$4/bin"; /bin/ln -s "${process.execPath}" "$4/bin/node"; echo installed`;

/** A machine whose Node claims an old version, with only the given micromamba on its PATH. */
function machine({ node = "20.20.2", micromamba = null } = {}) {
  const env = { PATH: tempFolder(), XDG_CACHE_HOME: tempFolder() };
  const pretend = `data:text/javascript,Object.defineProperty(process.versions,"node",{value:"${node}"})`;
  const setMicromamba = (script) => {
    const body = `#!/bin/sh\n[ "$1" = --version ] && exit\n${script}\n`;
    writeFileSync(join(env.PATH, "micromamba"), body, { mode: 0o755 });
  };
  if (micromamba) setMicromamba(micromamba);
  const start = (...args) => startProcess(process.execPath, ["--import", pretend, ...args], { env });
  return {
    setMicromamba,
    cache: join(env.XDG_CACHE_HOME, "holdpoint"),
    holdpoint: (...args) => start(BIN, ...args),
    script: (code) => start(join(BIN, "../../scripts/run.mjs"), "node", "-e", code),
  };
}

it("uses the current Node when it is new enough", async () => {
  const { holdpoint, cache } = machine({ node: "22.19.0" });
  expect(await holdpoint("--version").exited).toMatchObject({ code: 0, stdout: `${version}\n`, stderr: "" });
  expect(existsSync(cache)).toBe(false);
});

it("says what to install when Node is old and there is no micromamba", async () => {
  const { code, stdout, stderr } = await machine({ node: "22.18.0" }).holdpoint("--version").exited;
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/needs Node 22\.19 or later, and this is 22\.18\.0\. Install Node 24/);
});

it("fetches Node once, says so, and keeps standard output clean", async () => {
  const { holdpoint } = machine({ micromamba: INSTALL });
  const first = await holdpoint("--version").exited;
  expect(first.stdout).toBe(`${version}\n`);
  expect(first.stderr).toContain("Fetching Node 24 from conda-forge");
  expect(await holdpoint("--version").exited).toMatchObject({ stdout: `${version}\n`, stderr: "" });
});

it("never uses a download that failed or was killed", async () => {
  const broken = '/bin/mkdir -p "$4/bin"; echo half > "$4/bin/node"';
  const { holdpoint, setMicromamba } = machine({ micromamba: `${broken}; exit 1` });
  expect((await holdpoint("--version").exited).stderr).toContain("could not fetch Node");

  setMicromamba(`${broken}; echo midway; /bin/sleep 60`);
  const killed = holdpoint("--version");
  await killed.waitFor(/midway/);
  await killed.kill9();

  setMicromamba(INSTALL);
  expect((await holdpoint("--version").exited).stdout).toBe(`${version}\n`);
});

it("fetches Node again when its files are gone", async () => {
  const { holdpoint, cache } = machine({ micromamba: INSTALL });
  await holdpoint("--version").exited;
  rmSync(realpathSync(join(cache, "node-24")), { recursive: true });
  expect((await holdpoint("--version").exited).stdout).toBe(`${version}\n`);
});

it("lets several launchers download at once, and keeps one copy", async () => {
  const arrivals = tempFolder();
  const meet = `: > ${arrivals}/$$; until set -- ${arrivals}/*; [ $# = 3 ]; do /bin/sleep 0.02; done`;
  const { holdpoint, cache } = machine({ micromamba: `${INSTALL}; ${meet}` });
  const runs = await Promise.all([1, 2, 3].map(() => holdpoint("--version").exited));
  expect(runs.map((run) => run.stdout)).toEqual(Array(3).fill(`${version}\n`));
  expect(readdirSync(cache).sort()).toEqual(["node-24", expect.stringMatching(/^node-24-/)]);
});

it("passes exit codes and signals through", async () => {
  const { holdpoint, script } = machine({ micromamba: INSTALL });
  expect((await holdpoint("--no-such-flag").exited).code).toBe(2);
  expect((await script("process.kill(process.pid, 'SIGTERM')").exited).signal).toBe("SIGTERM");

  const waiting = script(
    "process.on('SIGINT', () => process.exit(75)); console.log('ready'); setInterval(Date, 1e3)",
  );
  await waiting.waitFor(/ready/);
  waiting.child.kill("SIGINT");
  expect((await waiting.exited).code).toBe(75);
});

it("takes the server and workerd with it when it is killed with -9", async () => {
  const launcher = machine({ micromamba: INSTALL }).holdpoint("serve", "--port", "0", "--json");
  const [line] = await launcher.waitFor(/^\{"url".*\n/);
  const { url, pid } = JSON.parse(line);
  expect(pid).not.toBe(launcher.child.pid);

  launcher.child.kill("SIGKILL");

  await expect.poll(() => fetch(`${url}/health`).catch((error) => error.cause?.code)).toBe("ECONNREFUSED");
});

it.each(["SIGTERM", "SIGKILL"])(
  "`npm start` leaves no server behind when npm alone gets %s",
  async (signal) => {
    const args = ["start", "--", "--port", "0", "--json", "--data", tempFolder()];
    const npm = startProcess("npm", args, {
      cwd: process.cwd(),
      env: { npm_config_update_notifier: "false" },
    });
    await npm.waitFor(/\{"url".*\n/);

    npm.child.kill(signal);

    // Its output closes only when every process that shares it has ended.
    expect((await npm.exited).stderr).not.toContain("holdpoint:");
  },
);
