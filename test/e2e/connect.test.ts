import { globSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { expect, it } from "vitest";
import { runCli, startProcess, tempFolder } from "../support/cli.ts";

const key = `hpa_${"k".repeat(8)}`;

function projectWith(files = {}) {
  const cwd = tempFolder();
  // No server is called, so none is started.
  const env = { HOME: tempFolder(), HOLDPOINT_URL: "https://holdpoint.invalid", HOLDPOINT_KEY: key };
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), content);
  }
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  const names = () => globSync([".mcp.json", ".claude/*", ".codex/*", ".cursor/*"], { cwd }).sort();
  const all = () => Object.fromEntries(names().map((file) => [file, read(file)]));
  return { cwd, env, read, all, connect: (...args) => runCli(["connect", ...args], { cwd, env }) };
}

const theirHook = { matcher: "Edit", hooks: [{ type: "command", command: "npm run format" }] };
const theirs = { model: "opus", permissions: { allow: ["Read"] }, hooks: { PostToolUse: [theirHook] } };

it("adds to Claude Code's settings, keeps what is there, and writes a hook that runs", async () => {
  const project = projectWith({
    ".claude/settings.json": JSON.stringify(theirs, null, 2),
    ".mcp.json": '{"mcpServers": {"db": {"command": "db-mcp"}}}',
  });
  expect((await project.connect("claude")).code).toBe(0);

  const { model, permissions, hooks } = JSON.parse(project.read(".claude/settings.json"));
  expect([model, permissions.allow, hooks.PostToolUse[0]]).toEqual([
    "opus",
    ["Read", "mcp__holdpoint"],
    theirHook,
  ]);
  expect(hooks.PreToolUse).toMatchObject([{ matcher: "AskUserQuestion", hooks: [{ timeout: 86_400 }] }]);
  expect(hooks.PermissionRequest[0].hooks[0].command).toMatch(/ hook claude --timeout 86400$/);
  expect(Object.keys(JSON.parse(project.read(".mcp.json")).mcpServers)).toEqual(["db", "holdpoint"]);

  const stdin = '{"hook_event_name": "SessionStart", "session_id": "s"}';
  const options = { env: { HOME: project.env.HOME }, stdin };
  const { stdout } = await startProcess("sh", ["-c", hooks.SessionStart[0].hooks[0].command], options).exited;
  expect(stdout).toContain("Question for the operator");
});

it.each(["claude", "codex", "cursor"])(
  "connects %s repeatably, with the key outside the project",
  async (host) => {
    const project = projectWith();
    const printed = await project.connect(host, "--print");
    expect(project.all()).toEqual({});
    await project.connect(host);
    const written = project.all();
    expect(Object.keys(written).length).toBeGreaterThan(0);
    for (const text of Object.values(written)) expect(printed.stdout).toContain(text.trim());
    expect(JSON.stringify(written)).not.toContain(key);
    const config = join(project.env.HOME, ".config/holdpoint/config.json");
    expect([JSON.parse(readFileSync(config, "utf8")).key, statSync(config).mode & 0o777]).toEqual([
      key,
      0o600,
    ]);

    expect((await project.connect(host)).stdout).not.toContain("Wrote");
    expect(project.all()).toEqual(written);
  },
);

it("updates its own hooks in place", async () => {
  const project = projectWith();
  await project.connect("codex");
  await project.connect("codex", "--timeout", "8h");
  expect(JSON.parse(project.read(".codex/hooks.json")).hooks.Stop).toMatchObject([
    { hooks: [{ timeout: 28_800 }] },
  ]);
});

it("brings 0.1.0's hooks up to date, and leaves alone one that the user made ask for approval", async () => {
  const group = (matcher) => [{ matcher, hooks: [{ type: "command", command: "holdpoint hook codex" }] }];
  const project = projectWith({
    ".codex/hooks.json": JSON.stringify({ hooks: { Stop: group(), PreToolUse: group("Bash") } }),
  });
  await project.connect("codex");
  const { Stop, PreToolUse } = JSON.parse(project.read(".codex/hooks.json")).hooks;
  expect(Stop).toMatchObject([{ hooks: [{ command: expect.stringMatching(/ --follow-up$/) }] }]);
  expect(PreToolUse).toMatchObject([
    ...group("Bash"),
    { hooks: [{ command: expect.stringMatching(/ --questions-only$/) }] },
  ]);
});

it("appends to Codex's TOML, and keeps its comments and line ends", async () => {
  const before = '# Mine\r\nmodel = "m"\r\n\r\n[mcp_servers.db]\r\ncommand = "db-mcp"';
  const project = projectWith({ ".codex/config.toml": `\uFEFF${before}` });
  await project.connect("codex");
  const text = project.read(".codex/config.toml");
  expect(text.startsWith(before)).toBe(true);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(parseToml(text).mcp_servers.holdpoint.env_vars).toContain("HOLDPOINT_SESSION");
});

it.each([
  ["UTF-16", Buffer.from('\uFEFF{\r\n\t"é": 1\r\n}\r\n', "utf16le"), /^\{\r\n\t"é": 1,\r\n\t"mcpServers"/],
  [
    "comments and a trailing comma",
    '{\n    // Mine\n    "n": 12345678901234567890,\n}',
    /\/\/ Mine\n {4}"n": 12345678901234567890,\n {4}"mcp/,
  ],
  ["nothing in it", "\n", /^\{\n {2}"mcpServers"/],
])("reads a file with %s", async (_name, content, expected) => {
  const project = projectWith({ ".cursor/mcp.json": content });
  await project.connect("cursor");
  expect(project.read(".cursor/mcp.json")).toMatch(expected);
});

it("writes through a link, and keeps a private file private", async () => {
  const project = projectWith();
  writeFileSync(join(project.cwd, "shared.json"), "{}", { mode: 0o600 });
  symlinkSync("shared.json", join(project.cwd, ".mcp.json"));
  await project.connect("claude");
  expect(lstatSync(join(project.cwd, ".mcp.json")).isSymbolicLink()).toBe(true);
  expect(project.read("shared.json")).toContain("holdpoint");
  expect(statSync(join(project.cwd, "shared.json")).mode & 0o777).toBe(0o600);
});

it.each([
  ["claude", ".mcp.json", '{\n  "a": 1\n  "b": 2\n}', "line 3, column 3: expected a comma"],
  [
    "claude",
    ".claude/settings.json",
    '{\n  "hooks": []\n}',
    '"hooks" at line 2, column 12 must be an object',
  ],
  [
    "cursor",
    ".cursor/mcp.json",
    '{"mcpServers": {},\n"mcpServers": {}}',
    "appears again at line 2, column 1",
  ],
  ["codex", ".codex/config.toml", 'a = 1\nmodel = "m', "line 2, column"],
  ["claude", ".claude/settings.json", '{\n  "a": 1,\n}', "line 3, column 1"],
  ["codex", ".codex/config.toml", "mcp_servers = {}", "[mcp_servers.NAME]"],
])("refuses %s's broken %s, and changes nothing", async (host, file, content, said) => {
  const project = projectWith({ [file]: content });
  const { code, stderr } = await project.connect(host);
  expect(code).toBe(1);
  expect(stderr).toContain(`In ${file}: `);
  expect(stderr).toContain(said);
  expect(project.all()).toEqual({ [file]: content });
});
