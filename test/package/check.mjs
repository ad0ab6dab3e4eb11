// Installs both tarballs and the wheel outside the checkout, as a user would, and runs each one's first example
// from the docs. With `-- --git`, the full package is HEAD, installed from a git URL.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import manifest from "../../package.json" with { type: "json" };
import { condaProgram } from "../../scripts/conda.mjs";

const checkout = resolve(import.meta.dirname, "../..");
const root = mkdtempSync(join(tmpdir(), "holdpoint-package-"));
const [full, light, python] = ["full", "light", "python"].map((name) => join(root, name));
const holdpoint = join(full, "node_modules/.bin/holdpoint");
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(HOLDPOINT_|PYTHONPATH|npm_config_(local_prefix|allow_scripts))/.test(name),
  ),
);
const modules = Object.keys(manifest.exports)
  .filter((path) => manifest.exports[path].types)
  .map((path) => `holdpoint${path.slice(1)}`);
const peers = Object.keys(manifest.peerDependencies);

async function run(cwd, command, args, more) {
  const settings = { cwd, env: { ...env, ...more }, timeout: 600_000 };
  const { stdout } = await promisify(execFile)(command, args, settings).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`, { cause: error });
  });
  return stdout.trim();
}

function firstBlock(page, language) {
  const text = readFileSync(join(checkout, "docs", page), "utf8");
  return text.match(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms"))[1];
}

async function npmInstall(project, source) {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
  await run(project, "npm", ["install", "--no-audit", "--no-fund", source]);
  writeFileSync(join(project, "example.ts"), firstBlock("sdk.md", "ts"));
  console.log(`Installed ${source}`);
}

async function checkLight() {
  const installed = readdirSync(join(light, "node_modules")).filter((name) => !/^[.@]/.test(name));
  assert.deepEqual(installed, ["holdpoint"]);
  const megabytes = (Number.parseInt(await run(light, "du", ["-sk", "node_modules"]), 10) * 1024) / 1e6;
  assert.ok(megabytes < 10, `The light package takes ${megabytes} MB.`);
  console.log(`It takes ${megabytes.toFixed(1)} MB on disk, and brings no other package`);
}

async function checkImports(project) {
  for (const name of modules) {
    const { metafile } = await build({
      stdin: { contents: `export * from "${name}"`, resolveDir: project },
      external: name === "holdpoint" ? [] : [...peers, "node:*", "cloudflare:*"],
      bundle: true,
      write: false,
      metafile: true,
      platform: "neutral",
      absWorkingDir: project,
    });
    for (const path of Object.keys(metafile.inputs))
      assert.match(path, /^(<stdin>|node_modules\/holdpoint\/dist\/(?!worker|cli\/))/);
  }
  console.log("Each import loads no server code, and nothing but its peers");
}

async function checkTypes(project) {
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  const tsc = (...files) => run(project, join(checkout, "node_modules/.bin/tsc"), [...flags, ...files]);
  copyFileSync(join(import.meta.dirname, "consumer.ts"), join(project, "consumer.ts"));
  await tsc("consumer.ts", "example.ts");

  // The frameworks are the user's own to install, and errors in their types are not ours.
  for (const peer of [...peers, "@types/react", "react-dom"]) {
    mkdirSync(dirname(join(project, "node_modules", peer)), { recursive: true });
    symlinkSync(join(checkout, "node_modules", peer), join(project, "node_modules", peer));
  }
  writeFileSync(
    join(project, "all.ts"),
    modules.map((name, at) => `export * as m${at} from "${name}";`).join("\n"),
  );
  const errors = await tsc("all.ts").catch((error) => error.cause.stdout || Promise.reject(error));
  assert.deepEqual(
    errors.split("\n").filter((line) => /^[^\s.]/.test(line)),
    [],
  );
  await run(project, "node", ["all.ts"]);
  console.log("Each import is typed, and loads");
}

async function renderReactExample(project) {
  const render = `import { renderToString } from "react-dom/server"; console.log(renderToString(<Help />));`;
  await build({
    stdin: { contents: firstBlock("react.md", "jsx") + render, loader: "jsx", resolveDir: project },
    external: ["react", "react-dom"],
    bundle: true,
    format: "esm",
    jsx: "automatic",
    outfile: join(project, "help.js"),
  });
  assert.match(await run(project, "node", ["help.js"]), /^<div class="hp hp-stack">/);
  assert.match(readFileSync(join(project, "help.css"), "utf8"), /\.hp-stack/);
  console.log("The React example bundles with its styles, and renders on a server");
}

async function installWheel() {
  const tools = condaProgram("python");
  mkdirSync(python);
  // httpx comes from the tools' own environment, so that no index is needed.
  await run(python, tools, ["-m", "venv", "--system-site-packages", "--without-pip", "."]);
  const wheel = `../holdpoint-${manifest.version}-py3-none-any.whl`;
  const pip = (...args) => run(python, "bin/python", ["-m", "pip", ...args]);
  await pip("install", "--no-index", wheel);
  assert.match(await pip("show", "holdpoint"), /^Requires: httpx$/m);
  const extras = "import holdpoint, sys; print({'jwt', 'cryptography'} & sys.modules.keys())";
  assert.equal(await run(python, "bin/python", ["-c", extras]), "set()");
  writeFileSync(join(python, "example.py"), firstBlock("python.md", "python"));
  await run(python, "bin/python", ["-m", "mypy", "--strict", "example.py"]);
  console.log(`Installed ${wheel}, which is typed and needs only httpx`);
}

async function runExamples({ url, signInUrl, key }) {
  assert.equal((await fetch(signInUrl)).status, 200);
  const person = (...args) => run(full, holdpoint, args, { XDG_CONFIG_HOME: join(full, "config") });
  await person("login", signInUrl);

  const answered = new Set();
  for (const [project, command, example] of [
    [full, "node", "example.ts"],
    [light, "node", "example.ts"],
    [python, "bin/python", "example.py"],
  ]) {
    const asking = run(project, command, [example], { HOLDPOINT_URL: url, HOLDPOINT_KEY: key });
    let ask;
    for (let tries = 0; !ask; tries++) {
      assert.ok(tries < 100, "The question never reached the list.");
      await Promise.race([asking, setTimeout(200)]);
      ask = JSON.parse(await person("list", "--json")).items.find(({ id }) => !answered.has(id));
    }
    await person("answer", ask.id, "--choice", "2");
    answered.add(ask.id);
    assert.equal(await asking, "SQLite");
    console.log(`${join(project, example)} asked, the CLI answered, and it woke`);
  }
}

async function withServer(work) {
  const stdio = ["ignore", "pipe", "inherit"];
  const server = spawn(holdpoint, ["serve", "--port", "0", "--json"], { cwd: full, env, stdio });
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
  await run(checkout, "npm", ["run", "pack:all", "--", "--to", root]);
  const fromGit = process.argv.includes("--git");
  await npmInstall(full, fromGit ? `git+${pathToFileURL(checkout)}` : `../holdpoint-${manifest.version}.tgz`);
  await npmInstall(light, `holdpoint@file:../holdpoint-client-${manifest.version}.tgz`);
  await checkLight();
  await installWheel();
  await withServer(runExamples);
  for (const project of [full, light]) {
    await checkImports(project);
    await checkTypes(project);
    await renderReactExample(project);
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
