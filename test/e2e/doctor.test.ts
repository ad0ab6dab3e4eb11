import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { inspectClients } from "../../src/cli/doctor/clients/index.ts";
import { faultsIn, systemSettingsIn } from "../support/doctor.ts";
import { BIN, startProcess, startServer, tempFolder } from "../support/server.ts";

const { version } = manifest;
const CLIENTS = ["claude", "codex", "gemini", "opencode", "cursor"];
const CLAUDE = ".claude/settings.json";
const GEMINI = ".gemini/settings.json";
const PLUGIN = ".opencode/plugins/holdpoint.ts";

const server = await startServer();
const agent = await server.addAgent();

/** A scratch project and home, which are copies if `from` is given. A file under `~/` is in the home. */
function machineOf(from) {
  const root = realpathSync(tempFolder());
  if (from) cpSync(from.root, root, { recursive: true });
  const [folder, home] = [join(root, "shop"), join(root, "home")];
  const pathOf = (file) => (file.startsWith("~/") ? join(home, file.slice(2)) : join(folder, file));
  const env = { HOME: home, PATH: join(root, "bin"), ...systemSettingsIn(home) };

  function write(file, content) {
    mkdirSync(dirname(pathOf(file)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(pathOf(file), isRaw ? content : JSON.stringify(content), { mode: 0o755 });
  }

  function run(args, more) {
    const variables = Object.entries({ ...env, ...more }).map((pair) => pair.join("="));
    return startProcess("env", ["-i", ...variables, process.execPath, BIN, ...args], { cwd: folder }).exited;
  }

  mkdirSync(folder, { recursive: true });
  write("~/.gemini/trustedFolders.json", { [folder]: "TRUST_FOLDER" });
  const read = (file) => readFileSync(pathOf(file), "utf8");
  return {
    root,
    folder,
    env,
    run,
    read,
    write,
    edit: (file, change) => write(file, change(read(file))),
    inspect: () => inspectClients({ folder, home, env, version }),
    async doctor(more) {
      const { code, stdout } = await run(["doctor", "--json"], more);
      const report = JSON.parse(stdout);
      return { ...report, code, stdout, faults: faultsIn(report.findings) };
    },
  };
}

const connected = machineOf();
for (const client of CLIENTS) await connected.run(["connect", client], agent.env);
const claudeOnly = machineOf();
await claudeOnly.run(["connect", "claude"], agent.env);

describe("the command", () => {
  it("says what is connected, and exits 0 when all is well", async () => {
    const { code, stdout } = await claudeOnly.run(["doctor"], server.owner.env);
    expect(code).toBe(0);
    expect(stdout).toContain(`${server.url} is up, version ${version}.`);
    expect(stdout).toMatch(/the agent builder.*Signed in as Ada.*claude\n {2}ok +Its hooks are in \.claude/s);
    expect(stdout).toMatch(/No problems found\.\n$/);
  });

  it("says how to mend a problem, and exits 1", async () => {
    const { code, stdout } = await connected.run(["doctor"]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/problem +Codex skips the hooks.*\n +→ Start Codex here/);
    expect(stdout).toMatch(/2 problems found\.\n$/);
  });

  it("tells a newcomer what to set", async () => {
    expect(await machineOf().doctor()).toMatchObject({
      code: 1,
      ok: false,
      connected: [],
      faults: ["problem url", "warning connected"],
    });
  });

  it.each([
    ["an unknown key", { HOLDPOINT_KEY: `${agent.key.slice(0, -4)}AAAA` }, "problem key", "does not work"],
    ["a member token for a key", { HOLDPOINT_KEY: server.token }, "problem key", "Ada's member token"],
    ["a key for a member token", { HOLDPOINT_TOKEN: agent.key }, "problem token", "not a member's"],
    ["an address with no scheme", { HOLDPOINT_URL: "127.0.0.1" }, "problem url", "must look like"],
    ["the address of the API", { HOLDPOINT_URL: `${server.url}/v1` }, "problem url", "/v1"],
  ])("catches %s, and prints no credential", async (_name, env, fault, words) => {
    const { code, faults, stdout } = await claudeOnly.doctor(env);
    expect([code, faults]).toEqual([1, [fault]]);
    expect(stdout).toContain(words);
    for (const secret of [agent.key, server.token]) expect(stdout).not.toContain(secret.slice(0, -4));
  });

  it("warns of a key that only this shell has, and of away being off", async () => {
    const machine = machineOf(claudeOnly);
    await machine.run(["away", "off"]);
    const other = await server.addAgent("other");
    expect(await machine.doctor(other.env)).toMatchObject({
      code: 0,
      faults: ["warning key_saved", "warning away"],
    });
  });

  it("reports a broken config file, and goes on to the clients", async () => {
    const machine = machineOf(claudeOnly);
    machine.write("~/.config/holdpoint/config.json", "{");
    expect(await machine.doctor()).toMatchObject({ connected: ["claude"], faults: ["problem config"] });
  });

  it("catches an older server, another program at the address, and a server that is down", async () => {
    let health = { ok: true };
    const credentials = [];
    const other = createServer(({ url, headers }, response) => {
      credentials.push(headers.authorization);
      response.end(JSON.stringify(url === "/health" ? health : { type: "agent", agent: { name: "old" } }));
    });
    onTestFinished(() => other.close());
    await once(other.listen(0, "127.0.0.1"), "listening");
    const env = { ...agent.env, HOLDPOINT_URL: `http://127.0.0.1:${other.address().port}` };
    const older = await claudeOnly.doctor(env);
    expect(older.faults).toContain("problem server_version");
    expect(older.stdout).toContain(`The server is version 0.1.0, and this CLI is ${version}.`);

    health = { status: "up" };
    credentials.length = 0;
    expect((await claudeOnly.doctor(env)).faults).toEqual(["problem url"]);
    expect(credentials).toEqual([undefined]);

    await once(other.close(), "close");
    expect((await claudeOnly.doctor(env)).stdout).toContain("ECONNREFUSED");
  });
});

describe("a client's settings", () => {
  const UNTRUSTED = ["problem project_untrusted", "problem hooks_untrusted"];

  it("finds no fault in what `connect` writes, but for Codex's trust", () => {
    const faults = Object.entries(machineOf(connected).inspect()).map(([name, found]) => [
      name,
      faultsIn(found),
    ]);
    expect(Object.fromEntries(faults)).toEqual({
      claude: [],
      codex: UNTRUSTED,
      gemini: [],
      opencode: [],
      cursor: [],
    });
  });

  it("says nothing of a client that is not connected", () => {
    const machine = machineOf();
    machine.write(CLAUDE, { disableAllHooks: true });
    machine.write(GEMINI, "{ broken");
    expect(machine.inspect()).toEqual({});
  });

  it.each([
    ["claude", ".claude/settings.local.json", { disableAllHooks: true }],
    ["claude", "~/.claude/settings.json", { disableAllHooks: true }],
    ["claude", "~/managed/managed-settings.json", { disableAllHooks: true }],
    ["claude", "~/managed/managed-settings.d/10-hooks.json", { allowManagedHooksOnly: true }],
    ["codex", "~/.codex/config.toml", "[features]\nhooks = false\n"],
    ["gemini", "~/.gemini/settings.json", '// Mine\n{"hooksConfig": {"enabled": false}}'],
    ["gemini", "~/system/settings.json", { hooksConfig: { enabled: false } }],
  ])("catches hooks of %s that %s turns off", (client, file, content) => {
    const machine = machineOf(connected);
    machine.write(file, content);
    expect(machine.inspect()[client].filter(({ check }) => check === "hooks_disabled")).toMatchObject([
      { status: "problem", message: expect.stringContaining(file.replace("~/", "")) },
    ]);
  });

  it("catches hooks that are turned off in the project, one by one, or by a variable", () => {
    const machine = machineOf(connected);
    machine.edit(CLAUDE, (text) => ({ ...JSON.parse(text), disableAllHooks: true }));
    const { command } = JSON.parse(machine.read(GEMINI)).hooks.BeforeTool[0].hooks[0];
    machine.write("~/.gemini/settings.json", { hooksConfig: { disabled: [command] } });
    const key = JSON.stringify(`${join(machine.folder, ".codex/hooks.json")}:permission_request:0:0`);
    machine.write("~/.codex/config.toml", `[hooks.state.${key}]\nenabled = false\n`);
    machine.env.OPENCODE_PURE = "1";
    const said = Object.values(machine.inspect())
      .flat()
      .filter(({ check }) => check === "hooks_disabled");
    expect(said.map(({ message }) => message).join("\n")).toMatch(
      /disableAllHooks\.\n.*for PermissionRequest\.\n.*for BeforeTool\.\nOPENCODE_PURE/,
    );
  });

  it("follows Gemini CLI's nearest rule of trust", () => {
    const machine = machineOf(connected);
    const faultsWith = (rules) => {
      machine.write("~/.gemini/trustedFolders.json", rules);
      return faultsIn(machine.inspect().gemini);
    };
    expect(faultsWith({})).toEqual(["problem project_untrusted"]);
    expect(faultsWith({ [join(machine.root, "other")]: "TRUST_PARENT" })).toEqual([]);
    expect(faultsWith({ [machine.root]: "TRUST_FOLDER", [machine.folder]: "DO_NOT_TRUST" })).toHaveLength(1);
  });

  it.each([
    ["script", BIN, "/nowhere/bin/holdpoint.js"],
    ["Node", process.execPath, "/nowhere/node"],
  ])("catches a %s that has moved, in every client", (_name, before, after) => {
    const machine = machineOf(connected);
    for (const file of [CLAUDE, ".codex/hooks.json", GEMINI, PLUGIN, ".cursor/mcp.json"])
      machine.edit(file, (text) => text.replaceAll(before, after));
    for (const client of CLIENTS) {
      const missing = machine.inspect()[client].filter(({ check, fix }) => check === "program" && fix);
      expect(missing, client).toMatchObject([{ status: "problem", message: expect.stringContaining(after) }]);
    }
  });

  it("finds the program on the PATH, and reads its version without running it", () => {
    const machine = machineOf(connected);
    machine.edit(CLAUDE, (text) => text.replaceAll(`${process.execPath} ${BIN}`, "holdpoint"));
    expect(faultsIn(machine.inspect().claude)).toEqual(["problem program"]);

    machine.write("old copy/package.json", { name: "holdpoint", version: "0.1.0" });
    machine.write("old copy/bin/holdpoint.js", `#!/bin/sh\necho ran > '${machine.folder}/log'\n`);
    machine.write("log", "");
    mkdirSync(machine.env.PATH);
    symlinkSync(join(machine.folder, "old copy/bin/holdpoint.js"), join(machine.env.PATH, "holdpoint"));
    expect(machine.inspect().claude.filter(({ fix }) => fix)).toMatchObject([
      { check: "program_version", message: expect.stringContaining(`0.1.0, and this CLI is ${version}`) },
    ]);
    expect(machine.read("log")).toBe("");

    const quoted = String.raw`\"$CLAUDE_PROJECT_DIR\"/'old copy'/bin/holdpoint.js hook`;
    machine.edit(CLAUDE, (text) => text.replaceAll("holdpoint hook", () => quoted));
    expect(faultsIn(machine.inspect().claude)).toEqual(["problem program_version"]);
  });

  it("catches the files of an older `connect`, which running it again mends", async () => {
    const machine = machineOf(connected);
    const group = [{ hooks: [{ type: "command", command: `${process.execPath} ${BIN} hook claude` }] }];
    const events = "PreToolUse PermissionRequest Stop SessionStart UserPromptSubmit PostToolUse".split(" ");
    machine.write(CLAUDE, { hooks: Object.fromEntries(events.map((event) => [event, group])) });
    machine.edit(PLUGIN, (text) => text.replace("session.idle", "session.over"));
    machine.edit(".codex/config.toml", (text) => text.replace("required = true", ""));
    const before = machine.inspect();
    expect(faultsIn([...before.claude, ...before.opencode])).toEqual(Array(2).fill("problem hooks_outdated"));
    expect(before.claude[0].message).toContain("SessionEnd");
    expect(faultsIn(before.codex)).toContain("warning mcp_outdated");

    for (const client of ["claude", "opencode"]) await machine.run(["connect", client]);
    const after = machine.inspect();
    expect(faultsIn([...after.claude, ...after.opencode])).toEqual([]);
  });

  it("catches a hook that its client would end before it replies", () => {
    const machine = machineOf(connected);
    machine.edit(GEMINI, (text) => text.replace('"timeout": 86400000', '"timeout": 86400'));
    expect(faultsIn(machine.inspect().gemini)).toEqual(["problem hook_timeout"]);
  });

  it.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n"), []],
    ["a byte order mark", (text) => `\uFEFF${text}`, ["warning file"]],
    ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le"), ["problem file"]],
  ])("reads files saved with %s", (_name, change, faults) => {
    const machine = machineOf(connected);
    for (const file of [CLAUDE, GEMINI, PLUGIN]) machine.edit(file, change);
    const found = machine.inspect();
    for (const client of ["claude", "gemini", "opencode"]) expect(faultsIn(found[client])).toEqual(faults);
  });

  it("names the place where a file is broken", () => {
    const machine = machineOf(connected);
    machine.edit(CLAUDE, (text) => `// Ours\n${text}`);
    expect(faultsIn(machine.inspect().claude)).toEqual(["problem file"]);
    expect(machine.inspect().claude[0]).toMatchObject({
      status: "problem",
      message: expect.stringMatching(/^In \.claude.settings\.json: Not valid JSON at line 1/),
    });
  });
});

it("never replaces an OpenCode plugin that `connect` did not write", async () => {
  const machine = machineOf();
  machine.write(PLUGIN, "export const Mine = async () => ({});\n");
  const { code, stderr } = await machine.run(["connect", "opencode"]);
  expect([code, machine.read(PLUGIN)]).toEqual([1, "export const Mine = async () => ({});\n"]);
  expect(stderr).toContain("did not write");
});
