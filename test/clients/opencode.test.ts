import { expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { carriesTheDay } from "./support/one-session.ts";
import { opencode } from "./support/opencode.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();
const asking = (command) => ["bash", { command, description: "Make a file" }];

it("carries approvals, questions, follow-ups and a stop, and ends its run on quitting", async () => {
  const project = await connectedProject(server, opencode);
  const { activityIs, ada, becomes, files, model, sessions } = project;
  const terminal = await project.interactive();
  await carriesTheDay(server, project, terminal, {
    asking,
    question: "question",
    mcp: "holdpoint_ask_question",
  });

  await terminal.enter("Start something");
  await model.call(...asking("touch interrupted"));
  const interrupted = await ada.nextCard();
  await terminal.shows("Allow once");
  terminal.press("Escape");
  await becomes(interrupted, { status: "cancelled" });
  await activityIs("turn_over");

  await terminal.enter("Back at the desk");
  await model.call(...asking("touch typed"));
  const answeredHere = await ada.nextCard();
  await terminal.shows("Allow once");
  terminal.press("Enter");
  await becomes(answeredHere, { status: "cancelled" });
  await model.say("Made it.");
  expect(files()).toEqual(["approved", "typed"]);

  const passedOver = await ada.nextCard();
  await terminal.enter("Look outside");
  await becomes(passedOver, { status: "cancelled" });
  await model.call("read", { filePath: `${project.home}/.config/opencode/opencode.json` });
  const outside = await ada.nextCard();
  expect(outside.tool.name).toBe("external_directory");
  await ada.reject(outside, "Stay inside");
  expect(await model.heard()).toContain("Stay inside");
  await model.say("As you wish.");
  await ada.nextCard();
  await activityIs("turn_over");

  await terminal.enter("/exit");
  await terminal.exited();
  await expect.poll(async () => (await sessions()).filter(({ status }) => status !== "ended")).toEqual([]);
  expect(await ada.list("status=pending")).toEqual([]);
}, 400_000);

it("never holds the turn of `opencode run`", async () => {
  const { ada, headless, model, sessions } = await connectedProject(server, opencode);
  const run = headless(["run", "Go"]);
  await model.say("Done.");
  expect(await run.exited).toMatchObject({ code: 0 });
  expect(await ada.list()).toEqual([]);
  await expect.poll(sessions).toMatchObject([{ status: "ended" }]);
});
