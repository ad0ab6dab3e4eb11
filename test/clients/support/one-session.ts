import { expect } from "vitest";

/**
 * What must hold in Gemini CLI and OpenCode, played in one terminal, since they are slow to start. It leaves the
 * client at its prompt. `asking(command)` is a call that needs leave; `question` and `mcp` name the tools that ask.
 */
export async function carriesTheDay(server, project, terminal, { asking, question, mcp }) {
  const { activityIs, ada, becomes, files, model, sessions } = project;
  await terminal.enter("Tidy up");
  expect(await model.heard()).toContain("Question for the operator");
  await activityIs("working");
  const [run] = await sessions();
  expect(run.title).toBe("shop · fix-login");

  await model.call(...asking("touch approved"));
  const approval = await ada.nextCard();
  expect(approval).toMatchObject({
    tool: { arguments: { command: "touch approved" } },
    conversation: { lastPrompt: "Tidy up" },
  });
  expect(files()).toEqual([]);
  await ada.approve(approval, { comment: "Go gently" });
  expect(await model.heard()).toContain("Go gently");
  await model.call(...asking("touch rejected"));
  await ada.reject(await ada.nextCard(), "Not that one");
  expect(await model.heard()).toContain("Not that one");
  expect(files()).toEqual(["approved"]);

  await model.call(mcp, { questions: [{ question: "Which colour?", type: "text" }] });
  const overMcp = await ada.nextCard();
  expect(overMcp.session.id).toBe(run.id);
  await ada.answer(overMcp, { text: "Teal" });
  expect(await model.heard()).toContain("Teal");

  const options = ["Postgres", "SQLite"].map((label) => ({ label, description: "A database" }));
  await model.call(question, {
    questions: [{ header: "Storage", question: "Which database?", type: "choice", options }],
  });
  const own = await ada.nextCard();
  await ada.answer(own, { selected: ["o2"] });
  expect(await model.heard()).toMatch(/Which database\?.*SQLite/s);
  await becomes(own, { delivery: "consumed" });

  await model.say("Question for the operator: Which port?");
  await ada.answer(await ada.nextCard(), { text: "Port 8080" });
  expect(await model.heard()).toContain("Port 8080");

  await model.say("All tidy.");
  const finished = await ada.nextCard();
  expect(finished).toMatchObject({
    followUp: true,
    conversation: { lastPrompt: "Tidy up", lastMessage: "All tidy." },
  });
  await activityIs("turn_over");
  await ada.answer(finished, { text: "Now the docs" });
  expect(await model.heard()).toMatch(/The user \(Ada\) replied.*Now the docs/s);
  await activityIs("working");

  await model.call(...asking("touch stopped"));
  const stopped = await ada.nextCard();
  expect(stopped.conversation.lastPrompt).toBe("Now the docs");
  await server.request("POST", `/v1/sessions/${run.id}/end`, { reason: "cancelled" });
  await terminal.shows("Ada stopped this run");
  expect([files(), model.isAsked()]).toEqual([["approved"], false]);
}
