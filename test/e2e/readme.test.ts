import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { choose, clientFor, pendingAsks, reply } from "../support/people.ts";
import { BIN, startProcess, tempFolder } from "../support/server.ts";

const ROOT = join(import.meta.dirname, "../..");
const readme = readFileSync(join(ROOT, "README.md"), "utf8");
const blocks = [...readme.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code);
const [install, curl, sdk, ask, run, connect] = blocks;

// The server is started as the README says, but for the port and the folder, and its own output is the guide.
const start = `${install.trim().replace("npm ci && ", "")} -- --port 0 --data ${tempFolder()}`;
const server = startProcess("sh", ["-c", start], { cwd: ROOT });
const [exportLine, url] = await server.waitFor(/export HOLDPOINT_URL=(\S+) .*\n/);
const [, code] = await server.waitFor(/\/sign-in\/(\S+)/);
const signIn = await fetch(`${url}/v1/sign-in`, {
  method: "POST",
  body: JSON.stringify({ code, scope: "approve" }),
});
const ada = clientFor({ url }, (await signIn.json()).token);

/** A project of the reader's, with Holdpoint installed. */
const project = tempFolder();
mkdirSync(join(project, "node_modules/.bin"), { recursive: true });
symlinkSync(ROOT, join(project, "node_modules/holdpoint"));
symlinkSync(BIN, join(project, "node_modules/.bin/holdpoint"));

function paste(commands) {
  const env = { PATH: `${join(project, "node_modules/.bin")}:${process.env.PATH}` };
  return startProcess("sh", ["-c", exportLine + commands], { cwd: project, env }).exited;
}

const next = async (kind = "question") => (await pendingAsks(ada, { kind }))[0];

it("has no example that is not run here", () => {
  expect(blocks).toHaveLength(6);
});

it("gets an answer with curl", async () => {
  const asking = paste(curl);
  await choose(ada, await next(), "o1");
  expect(JSON.parse((await asking).stdout).outcome.answers.q1.labels).toEqual(["Postgres"]);
});

it("asks, and guards a tool, with the SDK", async () => {
  writeFileSync(join(project, "agent.mjs"), sdk);
  const running = paste("node agent.mjs");
  await choose(ada, await next(), "o1");
  await ada.asks.answer((await next("approval")).id, { action: "approve" });
  expect(await running).toMatchObject({ code: 0, stdout: "Using EU\nDropped orders_old\n" });
});

it("asks with the CLI", async () => {
  const asking = paste(ask);
  await choose(ada, await next(), "o2");
  expect(await asking).toMatchObject({ code: 0, stdout: "Tonight\n" });
});

it("runs an agent again with the answer", async () => {
  const agent = `#!/bin/sh\ncase "$1" in *"Quarantine it"*) echo Done ;; *) echo "Question for the operator: Delete it?" ;; esac\n`;
  writeFileSync(join(project, "my-agent"), agent, { mode: 0o755 });
  const running = paste(run);
  await reply(ada, await next(), "Quarantine it");
  expect(await running).toMatchObject({ code: 0, stdout: expect.stringMatching(/Done\n$/) });
});

it("connects Claude Code", async () => {
  expect((await paste(connect)).code).toBe(0);
  expect(readFileSync(join(project, ".claude/settings.json"), "utf8")).toContain(" hook claude");
});

it("links, as the manual does, only to files and headings that exist", () => {
  const pages = [
    "README.md",
    ...readdirSync(join(ROOT, "docs"))
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ];
  const anchors = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...readFileSync(join(ROOT, page), "utf8").matchAll(/(?:\]\(|<img src=")(?!https?:)([^)"#]*)#?([^)"]*)/g)]
      .filter(([, path, anchor]) => {
        const file = path ? join(ROOT, dirname(page), path) : join(ROOT, page);
        return !existsSync(file) || (anchor && !anchors(file).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
