import { hostname } from "node:os";
import { expect, it } from "vitest";

const TOKEN = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}`;
const long = (name, fill) => `${name}-begins ${fill} ${name}-ends`;

/**
 * What must hold in every client that has hooks. `current()` gives the project and its open terminal.
 * `asking(command)` is a call that needs leave, and `free` one that does not, each as `[tool, input]`.
 */
export function sharedCases(server, current, { asking, free }) {
  it("runs the approved command, and tells the model why the other did not run", async () => {
    const { ada, files, finishTurn, model, terminal } = current();
    await terminal.enter("Tidy up");
    await model.call(...asking("touch approved"));
    await ada.approve(await ada.nextCard(), { comment: "Go gently" });
    expect(await model.heard()).toContain("Go gently");
    await model.call(...asking("touch rejected"));
    await ada.reject(await ada.nextCard(), "Not that one");
    expect(await model.heard()).toContain("Not that one");
    expect(files()).toContain("approved");
    expect(files()).not.toContain("rejected");
    await finishTurn(terminal);
  });

  it("guarantee 12, the page tells the truth: Esc closes the card of a call", async () => {
    const { activityIs, ada, becomes, files, model, terminal } = current();
    await terminal.enter("Start something");
    await model.call(...asking("touch interrupted"));
    const card = await ada.nextCard();
    await activityIs("needs_you");
    terminal.press("Escape");
    await becomes(card, { status: "cancelled" });
    await activityIs("turn_over");
    expect(files()).not.toContain("interrupted");
  });

  it("offers a finished turn as a card, with enough to decide on, and goes on with the reply", async () => {
    const { activityIs, ada, becomes, cwd, model, terminal } = current();
    await terminal.enter(`Deploy with ${TOKEN} please`);
    await model.say(`Deployed with ${TOKEN} as asked.`);
    const card = await ada.nextCard();
    expect(card).toMatchObject({
      followUp: true,
      blocking: false,
      workplace: { repository: "acme/shop", branch: "fix-login", machine: hostname(), folder: cwd },
      conversation: { lastPrompt: "Deploy with *** please", lastMessage: "Deployed with *** as asked." },
    });
    await activityIs("turn_over");
    await ada.answer(card, { text: "Now the docs" });
    const heard = await model.heard();
    expect(heard).toMatch(/The user \(Ada\) replied.*Now the docs/s);
    expect(heard).not.toMatch(/not from the user/i);
    await activityIs("working");

    await model.call(...asking("touch docs"));
    const approval = await ada.nextCard();
    expect(approval.conversation).toEqual({
      lastPrompt: "Now the docs",
      lastMessage: "Deployed with *** as asked.",
    });
    await ada.reject(approval, "Later");

    await model.say("Waiting.");
    const second = await ada.nextCard();
    await ada.say(second, "One more thing");
    expect(await model.heard()).toContain("Ada says: One more thing");
    await becomes(second, { status: "cancelled" });

    await model.say("Waiting again.");
    const third = await ada.nextCard();
    terminal.press("Escape");
    await becomes(third, { status: "cancelled" });
    await expect.poll(terminal.screen).not.toMatch(/esc to interrupt/);
  });

  it("gives the model all of what is too long for one reply, and sends no receipt before it has", async () => {
    const { ada, agent, becomes, finishTurn, model, terminal } = current();
    await terminal.enter("Read a lot");
    await model.say("Ready.");
    const card = await ada.nextCard();
    const texts = [
      long("reply", "¶".repeat(7000)),
      long("first", "§".repeat(3000)),
      long("second", "✓".repeat(5000)),
    ];
    await ada.answer(card, { text: texts[0] });
    let heard = await model.heard();
    expect(heard).toContain("reply-begins");
    expect((await ada.read(card)).delivery).toBe("unconfirmed");
    for (const text of texts.slice(1)) await ada.say(card, text);

    const unheard = async () =>
      (await agent.request("GET", `/v1/news?session=${card.session.name}`)).body.items;
    for (let steps = 0; !heard.includes("second-ends"); steps++) {
      expect(steps).toBeLessThan(5);
      expect((await unheard()).at(-1).text).toContain("second-ends");
      await model.call(...free);
      heard += await model.heard();
    }
    expect(["¶", "§", "✓"].map((sign) => heard.split(sign).length - 1)).toEqual([7000, 3000, 5000]);
    await becomes(card, { delivery: "consumed" });
    expect(await unheard()).toEqual([]);
    await finishTurn(terminal);
  });

  it("lets the turn end when away is turned off", async () => {
    const { ada, becomes, holdpoint, model, terminal } = current();
    await terminal.enter("One last thing");
    await model.say("Finished.");
    const card = await ada.nextCard();
    await holdpoint(["away", "off"]);
    await becomes(card, { status: "cancelled" });
    await expect.poll(terminal.screen).not.toMatch(/esc to interrupt/);
    await holdpoint(["away", "on"]);
  });

  it("stops a run whose card is open, and starts a new session at the next prompt", async () => {
    const { ada, files, finishTurn, model, terminal, turnStops } = current();
    await terminal.enter("Do harm");
    await model.call(...asking("touch stopped"));
    const card = await ada.nextCard();
    await server.request("POST", `/v1/sessions/${card.session.id}/end`, { reason: "cancelled" });
    await turnStops();
    expect(files()).not.toContain("stopped");

    await terminal.enter("Do good");
    await model.call(...asking("touch restarted"));
    const next = await ada.nextCard();
    expect(next.session.id).not.toBe(card.session.id);
    await ada.approve(next);
    await finishTurn(terminal);
    expect(files()).toContain("restarted");
  });

  it("stops a run that is at work, at its next event", async () => {
    const { ada, model, sessions, terminal, turnStops } = current();
    await terminal.enter("Keep busy");
    await model.request();
    await server.request("POST", `/v1/sessions/${(await sessions())[0].id}/end`, { reason: "cancelled" });
    await model.call(...free);
    await turnStops();
    expect(await ada.list("status=pending")).toEqual([]);
  });
}
