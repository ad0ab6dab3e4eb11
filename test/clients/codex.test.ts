import { expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { codex, escalated, NO_DAEMON } from "./support/codex.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();

it("runs the approved command, and tells the model why the other did not run", async () => {
  const { ada, files, interactive, model } = await connectedProject(server, codex);
  const terminal = await interactive(NO_DAEMON);
  await terminal.enter("Tidy up");
  await model.call("exec_command", escalated("touch approved"));
  await ada.approve(await ada.nextCard());
  await model.call("exec_command", escalated("touch rejected"));
  await ada.reject(await ada.nextCard(), "Not that one");
  expect(await model.heard()).toContain("Not that one");
  expect(files()).toEqual(["approved"]);
});
