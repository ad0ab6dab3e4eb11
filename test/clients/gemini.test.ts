import { expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { gemini } from "./support/gemini.ts";
import { carriesTheDay } from "./support/one-session.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();
const asking = (command) => ["run_shell_command", { command }];

// On a busy machine, the first prompt has been seen to reach the model without the hook's context.
const options = { timeout: 400_000, retry: 2 };

it("carries approvals, questions, follow-ups and a stop, and ends its run on quitting", options, async () => {
  const project = await connectedProject(server, gemini);
  const { ada, sessions } = project;
  const terminal = await project.interactive(["--yolo"]);
  const tools = { asking, question: "ask_user", mcp: "mcp_holdpoint_ask_question" };
  await carriesTheDay(server, project, terminal, tools);

  await terminal.enter("/quit");
  await terminal.exited();
  await expect.poll(async () => (await sessions()).filter(({ status }) => status !== "ended")).toEqual([]);
  await expect.poll(() => ada.list("status=pending")).toEqual([]);
});

it("asks approval under `gemini -p`, and never holds its turn", async () => {
  const { ada, files, headless, model, sessions } = await connectedProject(server, gemini);
  const run = headless(["--yolo", "-p", "Go"]);
  await model.call(...asking("touch headless"));
  const card = await ada.nextCard();
  expect(card.conversation.lastPrompt).toBe("Go");
  await ada.approve(card);
  await model.say("Done.");
  expect(await run.exited).toMatchObject({ code: 0 });
  expect([files(), (await ada.list()).length]).toEqual([["headless"], 1]);
  await expect.poll(sessions).toMatchObject([{ status: "ended" }]);
});
