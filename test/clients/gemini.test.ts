import { expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { gemini } from "./support/gemini.ts";
import { carriesTheDay } from "./support/one-session.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();
const asking = (command) => ["run_shell_command", { command }];

const options = { timeout: 400_000 };
const BUSY = /esc to cancel|Executing Hook/i;

it("carries approvals, questions, follow-ups and a stop, and ends its run on quitting", options, async () => {
  const project = await connectedProject(server, gemini);
  const { activityIs, ada, becomes, files, holdpoint, model, sessions } = project;
  const terminal = await project.interactive(["--yolo"]);
  // It takes a prompt before its first hook has replied.
  await activityIs("turn_over");
  await expect.poll(terminal.screen).not.toMatch(BUSY);
  const tools = { asking, question: "ask_user", mcp: "mcp_holdpoint_ask_question" };
  await carriesTheDay(server, project, terminal, tools);

  await terminal.enter("Start something");
  await model.call(...asking("touch interrupted"));
  const interrupted = await ada.nextCard();
  terminal.press("Escape");
  await terminal.shows("Request cancelled");
  // Esc neither ends the hook nor fires one, so the card outlives its call.
  await ada.approve(interrupted);
  await expect.poll(terminal.screen).not.toMatch(BUSY);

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
  await ada.decide(await ada.nextCard(), { action: "skip" });
  await expect.poll(terminal.screen).not.toMatch(BUSY);

  terminal.press("C-y");
  await terminal.shows(/YOLO\s+Ctrl/i);
  await terminal.enter("Back at the desk");
  await model.call(...asking("touch unasked"));
  const withdrawn = await ada.nextCard();
  await holdpoint(["away", "off"]);
  await becomes(withdrawn, { status: "cancelled" });
  await terminal.shows("Allow once");
  terminal.press("Escape");
  await expect.poll(terminal.screen).not.toMatch("Allow once");
  await expect.poll(terminal.screen).not.toMatch(BUSY);
  expect(files()).toEqual(["approved", "twice"]);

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
