import { expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { claude } from "./support/claude.ts";
import { codex, escalated, NO_DAEMON } from "./support/codex.ts";
import { gemini } from "./support/gemini.ts";
import { opencode } from "./support/opencode.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();

const clients = {
  claude: [
    claude,
    (command) => ["Bash", { command }],
    { headless: ["-p", "Go", "--permission-mode", "manual"] },
  ],
  codex: [codex, (command) => ["exec_command", escalated(command)], { interactive: NO_DAEMON }],
  gemini: [gemini, (command) => ["run_shell_command", { command }], { headless: ["--yolo", "-p", "Go"] }],
  opencode: [opencode, (command) => ["bash", { command, description: "Try it" }], { interactive: [] }],
};

it.for(Object.keys(clients))("%s's card says whether the approved command succeeded", async (name) => {
  const [client, asking, { headless, interactive }] = clients[name];
  const project = await connectedProject(server, client);
  const { ada, model } = project;
  const started = headless ? project.headless(headless) : await project.interactive(interactive);
  await started.enter?.("Go");
  for (const [command, result] of [
    ["touch made", { ok: true }],
    ["touch tried; exit 3", { ok: false, summary: expect.stringContaining("Exit code 3") }],
  ]) {
    await model.call(...asking(command));
    const card = await ada.approve(await ada.nextCard());
    await model.heard();
    expect((await ada.read(card)).result).toMatchObject(result);
  }
  await (headless ? started.kill9() : started.close());
});
