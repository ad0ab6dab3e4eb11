import { expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { claude, MANUAL } from "./support/claude.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();

it("runs the approved command, and tells the model why the other did not run", async () => {
  const { ada, files, interactive, model } = await connectedProject(server, claude);
  const terminal = await interactive(MANUAL);
  await terminal.enter("Tidy up");
  await model.call("Bash", { command: "touch approved" });
  await ada.approve(await ada.nextCard());
  await model.call("Bash", { command: "touch rejected" });
  await ada.reject(await ada.nextCard(), "Not that one");
  expect(await model.heard()).toContain("Not that one");
  expect(files()).toEqual(["approved"]);
});
