import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeEach, expect } from "vitest";
import { phoneOf } from "../../support/phone.ts";
import { BIN, startProcess, tempFolder } from "../../support/server.ts";
import { startModel } from "./model.ts";
import { programOf } from "./packages.ts";
import { openTerminal } from "./terminal.ts";

if (Object.keys(networkInterfaces()).some((name) => name !== "lo"))
  throw new Error("Real clients run only where there is no network. Use `npm run test:clients`.");

const opened = new Set();

afterAll(() => {
  for (const thing of opened) thing.close();
});

beforeEach(({ onTestFailed }) => {
  onTestFailed(() => {
    for (const { screen } of opened) if (screen) console.error(screen().replace(/\s+\n/g, "\n"));
  });
});

export function writeFile(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
}

function newRepository() {
  const cwd = join(realpathSync(tempFolder()), "shop");
  execFileSync("git", ["init", "--quiet", "--initial-branch", "fix-login", cwd]);
  execFileSync("git", ["remote", "add", "origin", "https://git.example.com/acme/shop.git"], { cwd });
  return cwd;
}

/**
 * A repository that `holdpoint connect` has been run in, with a home, an agent and a scripted model of its own.
 * A `client` is a module such as claude.ts: `{name, wire, configure, ready}`. `files` are there beforehand.
 */
export async function connectedProject(server, client, { files = {}, cwd = newRepository() } = {}) {
  const agent = await server.addAgent(client.name);
  const model = await startModel(client.wire);
  opened.add(model);
  const home = realpathSync(tempFolder());
  for (const [file, content] of Object.entries(files)) writeFile(join(cwd, file), content);
  const env = {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
    ...client.configure({ home, cwd, modelUrl: model.url }),
  };

  function start(command, more = {}) {
    const variables = Object.entries({ ...env, ...more }).map((pair) => pair.join("="));
    return startProcess("env", ["-i", ...variables, ...command], { cwd });
  }

  const holdpoint = (args, more) => start([process.execPath, BIN, ...args], more).exited;
  expect(await holdpoint(["connect", client.name], agent.env)).toMatchObject({ code: 0 });

  const sessions = async () => (await server.request("GET", `/v1/sessions?agentId=${agent.id}`)).body.items;
  const ada = phoneOf(server, agent);
  return {
    agent,
    model,
    home,
    cwd,
    holdpoint,
    sessions,
    ada,
    /** Waits until the ask has these fields. */
    becomes: (ask, fields) => expect.poll(() => ada.read(ask)).toMatchObject(fields),
    /** Waits until the newest session has this activity. */
    activityIs: (activity) => expect.poll(async () => (await sessions())[0]?.activity).toBe(activity),
    /** The model ends its turn, and Ada taps Done on the card that follows. */
    async finishTurn(terminal) {
      await model.say("That is all.");
      const card = await ada.nextCard();
      await ada.decide(card, { action: "skip" });
      await expect.poll(() => ada.read(card)).toMatchObject({ delivery: "consumed" });
      await expect.poll(terminal.screen).not.toMatch(/esc to interrupt/);
    },
    read: (file) => readFileSync(join(cwd, file), "utf8"),
    /** What commands have left in the folder. */
    files: () =>
      readdirSync(cwd)
        .filter((name) => !name.startsWith("."))
        .sort(),
    /** Starts the client with no terminal. */
    headless: (args, more) => start([programOf(client.name), ...args], more),
    /** Starts the client in a terminal, and waits until it takes a prompt. */
    async interactive(args = [], more = {}) {
      const terminal = openTerminal([programOf(client.name), ...args], {
        cwd,
        env: { ...env, ...more },
        sendKeys: client.sendKeys,
      });
      opened.add(terminal);
      await client.ready(terminal);
      return {
        ...terminal,
        close() {
          opened.delete(terminal);
          terminal.close();
        },
      };
    },
  };
}

/** The hooks that 0.1.0's `connect` wrote for Claude Code or Codex. */
export function releasedHooks(client) {
  const waiting = ["PermissionRequest", "Stop", ...(client === "claude" ? ["PreToolUse"] : [])];
  const brief = [
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    ...(client === "claude" ? ["PostToolUseFailure"] : []),
  ];
  const entry = (timeout) => (event) => {
    const command = `${process.execPath} ${BIN} hook ${client} --timeout ${timeout}`;
    const matcher = event === "PreToolUse" ? "AskUserQuestion" : undefined;
    return [event, [{ matcher, hooks: [{ type: "command", command, timeout }] }]];
  };
  return { hooks: Object.fromEntries([...waiting.map(entry(86_400)), ...brief.map(entry(30))]) };
}
