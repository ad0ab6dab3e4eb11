import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { spawn as spawnPty } from "@lydell/node-pty";
import { expect, it, onTestFinished } from "vitest";
import { Holdpoint } from "../../dist/client/index.js";
import { describeInBrowser } from "../support/browser.ts";
import { must, raise } from "../support/scene.ts";
import { BIN, runCli, startCli, tempFolder } from "../support/server.ts";
import { button, sharedWeb, textOf } from "../support/web.ts";

const SESSION = /is live at \S+(ses_\w+)/;
/** Prints each chunk of its raw input as JSON. */
const SHOW_KEYS = `process.stdin.setRawMode(true).on("data", (keys) => console.log("got", JSON.stringify(String(keys))));`;
const node = (script) => [process.execPath, "-e", script];

/** Passes connections on to the server, and can cut them. */
async function startProxy(server) {
  const sockets = new Set();
  const proxy = createServer((near) => {
    const far = connect(new URL(server.url).port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => near.destroy()));
    near.pipe(far).pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${proxy.address().port}`,
    cut: () => {
      for (const socket of sockets) socket.destroy();
    },
  };
}

describeInBrowser("holdpoint terminal", () => {
  const web = sharedWeb();
  const screen = (page = web.page) => textOf(page.locator(".xterm-rows"));
  const status = (page = web.page) => textOf(page.locator('#terminal [role="status"]'));
  const run = (args, options) => runCli(["terminal", ...args], { env: web.agent.env, ...options });
  const readSession = (id) => must(web.server, "GET", `/v1/sessions/${id}`);

  async function share(args, env = {}) {
    const cli = startCli(["terminal", ...args], { env: { ...web.agent.env, ...env }, stdin: null });
    onTestFinished(() => cli.kill9());
    const [, id] = await cli.waitFor(SESSION);
    const type = (text) => web.server.request("POST", `/v1/sessions/${id}/terminal/input`, { text });
    return { cli, id, type, open: (page = web.page) => page.goto(`${web.server.url}/sessions/${id}`) };
  }

  it("passes on all the output, the input and the exit code, and ends its session to match", async () => {
    const script =
      'test -t 0 && read -r line && seq 100000 && printf "$line \\377 [$HOLDPOINT_TOKEN]"; exit 7';
    const env = { ...web.agent.env, HOLDPOINT_TOKEN: web.server.token };
    const { code, stdout, stderr } = await run(["--task", "TTY-1", "--", "sh", "-c", script], {
      stdin: "né\n",
      env,
    });
    const numbers = Array.from({ length: 100_000 }, (_, at) => `${at + 1}\r\n`).join("");
    expect([code, stdout === `né\r\n${numbers}né \ufffd []`]).toEqual([7, true]);
    expect(await readSession(stderr.match(SESSION)[1])).toMatchObject({ task: "TTY-1", endReason: "failed" });
    expect((await run(["sh", "-c", "kill -9 $$"])).code).toBe(137);
  });

  it("says why it cannot start", async () => {
    expect(await run(["no-such-program"])).toMatchObject({
      code: 127,
      stderr: expect.stringContaining("no such command"),
    });
    const blocker = await raise(web.agent, { question: "Which?", task: "TTY-2" });
    const blocked = await run(["--task", "TTY-2", "echo", "ran"]);
    expect(blocked).toMatchObject({ code: 75, stdout: "", stderr: expect.stringContaining(blocker.url) });
    const hook = join(tempFolder(), "without-pty.cjs");
    writeFileSync(
      hook,
      `require("node:module").registerHooks({ resolve: (name, context, next) => next(name.replace("@lydell", "@absent"), context) })`,
    );
    const missing = await run(["true"], { env: { ...web.agent.env, NODE_OPTIONS: `--require ${hook}` } });
    expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining("--include=optional") });
  });

  it("leaves an answer that its command never read to the next run", async () => {
    const first = await must(web.agent, "POST", "/v1/sessions", { task: "TTY-3" });
    const ask = await raise(web.agent, { question: "Which?", task: "TTY-3", session: first.name });
    await must(web.agent, "POST", `/v1/sessions/${first.id}/end`, { reason: "inconclusive" });
    await must(web.server, "POST", `/v1/asks/${ask.id}/answer`, {
      action: "answer",
      answers: { q1: { text: "Blue" } },
    });
    const due = () => expect.poll(async () => (await must(web.server, "GET", "/v1/tasks/TTY-3")).resumes);
    await due().toMatchObject([{ asks: [ask.id] }]);
    expect((await run(["--task", "TTY-3", "true"])).code).toBe(0);
    await expect
      .poll(async () => (await web.server.request("POST", "/v1/tasks/TTY-3/run-again")).status)
      .toBe(200);
    await due().toMatchObject([{ asks: [ask.id] }]);
  });

  it("works in a real terminal, follows its size, and leaves it as it was", async () => {
    const script = 'stty -g; "$@"; echo "exit $?"; stty -g; read -r _';
    const outer = spawnPty("sh", ["-c", script, "sh", process.execPath, BIN, "terminal", "sh"], {
      cols: 100,
      rows: 30,
      cwd: tempFolder(),
      env: { PATH: process.env.PATH, HOME: tempFolder(), PS1: "ready> ", ...web.agent.env },
    });
    onTestFinished(() => outer.kill());
    let local = "";
    outer.onData((text) => {
      local += text;
    });
    const shown = () => expect.poll(() => local);
    await shown().toContain("ready> ");
    outer.write("stty size\r");
    await shown().toContain("30 100\r\nready>");
    outer.resize(60, 20);
    outer.write('until [ "$(stty size)" = "20 60" ]; do sleep 0.1; done; echo re""sized; cat\r');
    await shown().toContain("resized");
    await web.page.goto(`${web.server.url}/sessions/${local.match(SESSION)[1]}`);
    await screen().toContain("resized");
    outer.write("\x03");
    await shown().toMatch(/\^C\s+ready> $/);
    outer.write("exit 3\r");
    await shown().toMatch(/exit 3\r\n[\da-f:]+\r\n$/);
    expect(local.trim().split("\r\n").at(-1)).toBe(local.split("\r\n")[0]);
  });

  it("shows a late watcher the screen in colour, and takes a phone's keys, the SDK's and the CLI's", async () => {
    const { cli, id, open } = await share(
      node(`${SHOW_KEYS} console.log("\\x1b[38;2;1;200;3mearly\\x1b[31m red\\x1b[m")`),
    );
    await cli.waitFor(/early/);
    const { page } = web;
    await open();
    await screen().toContain("early red");
    const colourOf = (text) =>
      page
        .locator(".xterm-rows")
        .getByText(text)
        .evaluate((it) => getComputedStyle(it).color);
    expect([await colourOf("early"), await colourOf("red")]).toEqual(["rgb(1, 200, 3)", "rgb(204, 0, 0)"]);
    const keys = {
      Esc: "\x1b",
      Tab: "\t",
      "Ctrl-C": "\x03",
      Up: "\x1b[A",
      Down: "\x1b[B",
      Right: "\x1b[C",
      Left: "\x1b[D",
    };
    for (const [name, sent] of Object.entries(keys)) {
      await button(page, name).tap();
      await screen().toContain(`got ${JSON.stringify(sent)}`);
    }
    const { x, y } = await button(page, "Down").boundingBox();
    for (let count = 0; count < 2; count++) await page.touchscreen.tap(x + 10, y + 10);
    await screen().toMatch(/(\[B.*){3}/s);
    await page.getByLabel("Line to type").fill("héllo 日本");
    await button(page, "Send line").tap();
    await screen().toMatch(/héllo 日本.*\\r/s);
    await page.locator(".xterm").tap();
    await page.keyboard.press("z");
    await screen().toContain('got "z"');
    await new Holdpoint({ url: web.server.url, token: web.server.token }).sessions.type(id, "sdk");
    await screen().toContain('got "sdk"');
    expect((await runCli(["type", id, "cli"], { env: web.server.owner.env })).code).toBe(0);
    await screen().toMatch(/got "cli.*\\r/s);
    expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);

    const plain = await must(web.agent, "POST", "/v1/sessions", {});
    await page.goto(plain.url);
    expect(await page.content()).not.toMatch(/assets\/terminal/);
  });

  it("lets no host set the clipboard, make a link or have the page type", async () => {
    const session = await must(web.agent, "POST", "/v1/sessions", {});
    const headers = { authorization: `Bearer ${web.agent.key}` };
    const host = new WebSocket(`${web.server.url.replace("http", "ws")}/v1/sessions/${session.id}/terminal`, {
      headers,
    });
    onTestFinished(() => host.close());
    const rows = [
      `\x1b]52;c;${btoa("planted")}\x07`,
      `\x1b]8;;${web.server.url}/health\x07link\x1b]8;;\x07`,
      "\x1b[6n\x1b[c\x9b5n\x1b]11;?\x07\x1bP$qm\x1b\\\x1b[?1004h\x1b[?1003h",
      "drawn",
    ];
    const frame = {
      cols: 80,
      rows,
      cursor: { x: 0, y: 0, visible: true },
      applicationCursorKeys: false,
      bracketedPaste: false,
    };
    let typed = "";
    let frames = 0;
    host.onmessage = ({ data }) => {
      const { type, watcher, text = "" } = JSON.parse(data);
      typed += text;
      if (type === "next" && frames++ === 0) host.send(JSON.stringify({ type: "frame", watcher, frame }));
    };
    await once(host, "open");
    const page = await web.pageFor(web.server.owner, { permissions: ["clipboard-read", "clipboard-write"] });
    await page.evaluate(() => navigator.clipboard.writeText("mine"));
    const dialogs = [];
    page.on("dialog", (dialog) => dialogs.push(dialog.message()) && dialog.dismiss());
    await page.goto(session.url);
    await screen(page).toContain("drawn");
    const { x, y, height } = await page.locator(".xterm-rows > div").nth(1).boundingBox();
    await page.mouse.move(x + 10, y + height / 2);
    await page.mouse.click(x + 12, y + height / 2);
    await page.mouse.wheel(0, 100);
    await page.keyboard.press("z");
    await expect.poll(() => typed).toBe("z");
    expect([await page.evaluate(() => navigator.clipboard.readText()), dialogs]).toEqual(["mine", []]);
  });

  it("offers no keys when watch-only", async () => {
    const { type, open } = await share(["--watch-only", "sh", "-c", "echo building; cat"]);
    await open();
    await screen().toContain("building");
    await status().toContain("--watch-only");
    expect([await button(web.page, "Esc").isVisible(), (await type("a")).status]).toEqual([false, 403]);
  });

  it("sends a watcher who reads nothing one frame of a flood, and another its end", async () => {
    const { cli, id, type, open } = await share([
      "sh",
      "-c",
      "read -r _; seq 300000; read -r _; echo last words",
    ]);
    const headers = { authorization: `Bearer ${web.server.token}` };
    const slow = new WebSocket(`${web.server.url.replace("http", "ws")}/v1/sessions/${id}/terminal`, {
      headers,
    });
    onTestFinished(() => slow.close());
    const received = [];
    slow.onmessage = ({ data }) => received.push(JSON.parse(data).type);
    await open();
    await status().toBe("Live");
    await type("\r");
    await screen().toMatch(/299999\s+300000/);
    await expect
      .poll(() =>
        web.page.getByText("300000").evaluate((it) => it.getBoundingClientRect().bottom < innerHeight),
      )
      .toBe(true);
    await type("\r");
    expect((await cli.exited).code).toBe(0);
    await screen().toContain("last words");
    await status().toContain("Not connected");
    expect(received.filter((kind) => kind === "frame")).toHaveLength(1);
  });

  it("stops a command that reads no input and ignores signals, when a member stops the run", async () => {
    const { cli, id, type } = await share([
      "sh",
      "-c",
      "trap '' HUP TERM; stty raw; echo pid $$.; exec sleep 600",
    ]);
    const [, pid] = await cli.waitFor(/pid (\d+)\./);
    for (let count = 0; count < 8; count++) await type("x".repeat(16_384));
    await must(web.server, "POST", `/v1/sessions/${id}/end`, { reason: "cancelled" });
    expect(await cli.exited).toMatchObject({ code: 4, stderr: expect.stringContaining("stopped") });
    expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH");
  });

  it("survives a dropped connection and a restart, and works locally in between", async () => {
    const proxy = await startProxy(web.server);
    const { cli, type, open } = await share(["cat"], { HOLDPOINT_URL: proxy.url });
    await open();
    await status().toBe("Live");
    proxy.cut();
    cli.child.stdin.write("after the cut\n");
    await screen().toContain("after the cut");
    await web.server.kill9();
    cli.child.stdin.write("while it was down\n");
    await cli.waitFor(/(while it was down\s+){2}/);
    await status().toContain("Reconnecting");
    await web.server.restart();
    await screen().toMatch(/after the cut.*while it was down/s);
    await status().toBe("Live");
    expect((await type("\x04")).status).toBe(204);
    expect((await cli.exited).code).toBe(0);
  });
});
