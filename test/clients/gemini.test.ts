import { expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { gemini } from "./support/gemini.ts";
import { carriesTheDay } from "./support/one-session.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();
const asking = (command) => ["run_shell_command", { command }];

// On a busy machine, a prompt typed just after Esc has been seen never to reach the model.
const options = { timeout: 400_000, retry: 2 };

it("carries approvals, questions, follow-ups and a stop, and ends its run on quitting", options, async () => {
  const project = await connectedProject(server, gemini);
  const { ada, becomes, files, holdpoint, model, sessions } = project;
  const terminal = await project.interactive(["--yolo"]);
  const tools = { asking, question: "ask_user", mcp: "mcp_holdpoint_ask_question" };
  await carriesTheDay(server, project, terminal, tools);

  await terminal.enter("Start something");
  await model.call(...asking("touch interrupted"));
  const interrupted = await ada.nextCard();
  terminal.press("Escape");
  await terminal.shows("Request cancelled");
  // Esc neither ends the hook nor fires one, so the card outlives its call.
  await ada.approve(interrupted);
  await expect.poll(terminal.screen).not.toMatch(/esc to cancel|Executing Hook/i);

  await terminal.enter("Back at the desk");
  await model.call(...asking("touch unasked"));
  const withdrawn = await ada.nextCard();
  await holdpoint(["away", "off"]);
  await becomes(withdrawn, { status: "cancelled" });
  await terminal.shows("Allow once");
  terminal.press("Escape");
  await expect.poll(terminal.screen).not.toMatch(/Allow once|esc to cancel|Executing Hook/i);
  await holdpoint(["away", "on"]);

  // Ctrl-Y leaves YOLO mode, and its own prompt then follows the card.
  terminal.press("C-y");
  await expect.poll(terminal.screen).not.toMatch(/YOLO\s+Ctrl/i);
  await terminal.enter("Go carefully");
  await model.call(...asking("touch twice"));
  await ada.approve(await ada.nextCard());
  const note = await ada.nextCard();
  expect(note).toMatchObject({ kind: "note", text: expect.stringContaining("is waiting in its terminal") });
  await terminal.shows("Allow once");
  expect(files()).not.toContain("twice");
  terminal.press("Enter");
  await becomes(note, { status: "cancelled" });
  await model.say("Both said yes.");
  expect(files()).toEqual(["approved", "twice"]);
  await ada.decide(await ada.nextCard(), { action: "skip" });
  await expect.poll(terminal.screen).not.toMatch(/esc to cancel|Executing Hook/i);

  await terminal.enter("/quit");
  await terminal.exited();
  await expect.poll(async () => (await sessions()).filter(({ status }) => status !== "ended")).toEqual([]);
  expect(await ada.list("status=pending")).toEqual([]);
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
  expect(await sessions()).toMatchObject([{ status: "ended" }]);
});
