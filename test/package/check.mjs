// Installs the package outside the checkout, as a user would, and answers a question through it.
// `npm run test:package` installs the tarball; with `-- --git` it installs HEAD from a git URL.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";

const checkout = resolve(import.meta.dirname, "../..");
const project = mkdtempSync(join(tmpdir(), "holdpoint-package-"));
const holdpoint = join(project, "node_modules/.bin/holdpoint");
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(HOLDPOINT_|npm_config_(local_prefix|allow_scripts))/.test(name),
  ),
);

async function run(command, args, options) {
  const settings = { cwd: project, env, timeout: 600_000, ...options };
  const { stdout } = await promisify(execFile)(command, args, settings).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}

async function install() {
  const pack = () => run("npm", ["pack", "--silent", "--pack-destination", project], { cwd: checkout });
  const source = process.argv.includes("--git") ? `git+${pathToFileURL(checkout)}` : `./${await pack()}`;
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
  await run("npm", ["install", "--no-audit", "--no-fund", source]);
  console.log(`Installed ${source}`);
}

async function checkTypes() {
  copyFileSync(join(import.meta.dirname, "consumer.ts"), join(project, "consumer.ts"));
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  await run(join(checkout, "node_modules/.bin/tsc"), [...flags, "consumer.ts"]);
  console.log("The SDK is typed");
}

async function checkImports() {
  const inputsOf = async (specifier, external) => {
    const stdin = { contents: `export * from "${specifier}"`, resolveDir: project };
    const options = {
      bundle: true,
      write: false,
      metafile: true,
      platform: "neutral",
      absWorkingDir: project,
    };
    const { metafile } = await build({ ...options, stdin, external });
    return Object.keys(metafile.inputs).filter((path) => path !== "<stdin>");
  };
  const manifest = JSON.parse(readFileSync(join(project, "node_modules/holdpoint/package.json"), "utf8"));
  for (const subpath of Object.keys(manifest.exports).filter((path) => !path.endsWith(".json"))) {
    const peers = subpath === "." ? [] : [...Object.keys(manifest.peerDependencies), "zod", "node:*"];
    for (const path of await inputsOf(`holdpoint${subpath.slice(1)}`, peers)) {
      assert.match(path, /^node_modules\/holdpoint\/dist\/client\//);
    }
  }
  console.log("The SDK and its adapters load no server code");
}

async function answerQuestion({ url, signInUrl, key }) {
  assert.equal((await fetch(signInUrl)).status, 200);
  const person = { env: { ...env, XDG_CONFIG_HOME: join(project, "config") } };
  await run(holdpoint, ["login", signInUrl], person);

  const asking = run("node", ["consumer.ts"], { env: { ...env, HOLDPOINT_URL: url, HOLDPOINT_KEY: key } });
  let ask;
  for (let tries = 0; !ask; tries++) {
    assert.ok(tries < 100, "The question never reached the list.");
    await Promise.race([asking, setTimeout(200)]);
    [ask] = JSON.parse(await run(holdpoint, ["list", "--json"], person)).items;
  }
  await run(holdpoint, ["answer", ask.id, "--choice", "2"], person);
  assert.equal(await asking, "SQLite");
  console.log("The SDK asked, the CLI answered, and the SDK woke");
}

async function withServer(work) {
  const stdio = ["ignore", "pipe", "inherit"];
  const server = spawn(holdpoint, ["serve", "--port", "0", "--json"], { cwd: project, env, stdio });
  const exited = once(server, "exit");
  try {
    const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    assert.ok(line, "holdpoint serve did not start.");
    await work(JSON.parse(line));
  } finally {
    server.kill();
  }
  assert.deepEqual(await exited, [0, null]);
}

try {
  await install();
  await checkTypes();
  await withServer(answerQuestion);
  await checkImports();
} finally {
  rmSync(project, { recursive: true, force: true });
}
