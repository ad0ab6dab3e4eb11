import { randomBytes } from "node:crypto";
import { beforeAll, describe, expect, it } from "vitest";
import { labelsOf, PUBLIC_URL, phoneOn, startWithBot, until } from "../support/telegram.ts";

const shipIt = { question: "Ship it?", options: ["Yes", "No"] };
const run = (command) => ({ kind: "approval", tool: { name: "Bash", arguments: { command } } });
const token = () => `ghp_${randomBytes(18).toString("hex")}`;

describe.each([
  ["polling", []],
  ["webhook", PUBLIC_URL],
])("answering in Telegram, by %s", (mode, flags) => {
  let bot, server, connected, paired;

  beforeAll(async () => {
    ({ bot, server, connected, paired } = await startWithBot(flags));
  });

  it("says how the bot hears", () => {
    expect(connected.body).toEqual({ connected: true, username: "example_bot", mode, lastError: null });
  });

  it.concurrent("takes a choice, and rewrites the message without its buttons", async () => {
    const { phone, asked, settled, ben } = await paired();
    const [ask, message] = await asked({ ...shipIt, context: "<b>1 < 2 & 3</b> *x* 🚀" });
    expect(message.text).toContain("<b>1 < 2 & 3</b> *x* 🚀");
    expect(message.link_preview_options).toEqual({ is_disabled: true });
    expect(labelsOf(message)).toEqual(["Yes", "No"]);
    await phone.press(message, "No");
    expect((await settled(ask)).outcome).toMatchObject({
      via: "telegram",
      by: { id: ben.id },
      answers: { q1: { labels: ["No"] } },
    });
    expect(await phone.sees("Ben answered.")).toBe(message);
    expect(message.text).toBe(`Ben answered.\nbuilder\n\nShip it?\n"No"\n\n${ask.url}`);
    expect(message.buttons).toEqual([]);
  });

  it.concurrent("shows a finished turn with where it ran, and takes Done", async () => {
    const { phone, asked, settled } = await paired();
    const [ask, message] = await asked({
      question: "What next?",
      followUp: true,
      workplace: { repository: "acme/shop", branch: "fix-login", machine: "laptop" },
      conversation: { lastPrompt: "Fix the login", lastMessage: "The login works." },
    });
    expect(message.text).toMatch(
      /Repository acme\/shop · Branch fix-login · Machine laptop.*Fix the login.*The login works\./s,
    );
    expect(labelsOf(message)).toEqual(["Done"]);
    await phone.press(message, "Done");
    expect((await settled(ask)).status).toBe("skipped");
  });

  it.concurrent("spells out the offers, and remembers the one that is pressed", async () => {
    const { phone, asked, settled } = await paired();
    const [ask, message] = await asked(run("npm test"));
    expect(message.text).toContain("2. Any command like “npm test *”");
    await phone.press(message, "Approve + 2");
    expect((await settled(ask)).outcome).toMatchObject({
      via: "telegram",
      grounds: "Any command like “npm test *”",
    });
  });

  it.concurrent("rewrites an approved call's message with its result", async () => {
    const { phone, asked, settled, agent } = await paired();
    const [ask, message] = await asked(run("make"));
    await phone.press(message, "Approve");
    const { digest } = (await settled(ask)).outcome;
    await phone.sees("Ben approved.");
    await agent.request("POST", `/v1/asks/${ask.id}/consumed`, { digest, claim: "run" });
    await agent.request("POST", `/v1/asks/${ask.id}/result`, { claim: "run", ok: false, summary: "No rule" });
    expect(await phone.sees("builder reports that the call failed.\nNo rule")).toBe(message);
  });

  it.concurrent("toggles options, and sends them only on Done", async () => {
    const { phone, asked, settled, read } = await paired();
    const [ask, message] = await asked({ question: "Where?", type: "multi", options: ["EU", "US", "Asia"] });
    expect(await phone.press(message, "Done")).toContain("Choose");
    for (const label of ["EU", "US", "✓ EU"]) await phone.press(message, label);
    const tick = phone.pressOf(message, "Asia");
    await phone.send(tick);
    await bot.deliver(tick);
    expect((await read(ask)).status).toBe("pending");
    await phone.press(message, "Done");
    expect((await settled(ask)).outcome.answers.q1.labels).toEqual(["US", "Asia"]);
  });

  it.concurrent.each([
    ["Skip", { ...shipIt, allowSkip: true }, "skipped"],
    ["Approve", run("ls"), "approved"],
    ["Reject", run("ls"), "rejected"],
    ["Acknowledge", { kind: "note", text: "Halfway" }, "acknowledged"],
  ])("takes %s", async (label, body, status) => {
    const { phone, asked, settled } = await paired();
    const [ask, message] = await asked(body);
    expect(message.disable_notification).toBe(body.kind === "note");
    await phone.press(message, label);
    expect((await settled(ask)).status).toBe(status);
    await until(() => message.buttons.length === 0);
  });

  it.concurrent("takes text as a reply or with /answer, and says when it answers nothing", async () => {
    const { phone, asked, settled, read } = await paired();
    const [first, message] = await asked({ question: "Which path?" });
    const tried = [{ command: "make", exitCode: 2, output: "no rule" }];
    const [assist, stuck] = await asked({
      kind: "assist",
      task: `T-${phone.userId}`,
      tried,
      needs: "A rule",
      unblocks: "It",
    });
    const [strict, choices] = await asked({ ...shipIt, allowOther: false });
    for (const text of ["yes", "/answer", `/answer ${first.id}`])
      expect(await phone.says(text)).toContain("answers nothing");
    expect(await phone.says("/answer nonsense yes")).toContain("no ask with that id");
    expect(choices.text).not.toContain("/answer");
    expect(await phone.says("Maybe", choices)).toContain("buttons");
    expect((await read(strict)).status).toBe("pending");
    expect(await phone.says("/usr/bin", message)).toBe("Sent to builder.");
    expect((await settled(first)).outcome.answers.q1.text).toBe("/usr/bin");
    await phone.write(`/answer@example_bot ${/\/answer (\w+)/.exec(stuck.text)[1]} Use\nninja`);
    expect((await settled(assist)).outcome.text).toBe("Use\nninja");
  });

  it.concurrent("steps through several questions, and sends them only after the review", async () => {
    const { phone, asked, settled, read } = await paired();
    const questions = [shipIt, { question: "Sure?", options: ["Yes", "No"] }, { question: "Why?" }];
    const [ask, message] = await asked({ questions, allowSkip: true });
    const doubleTap = phone.pressOf(message, "Yes");
    await phone.press(message, "Yes");
    await phone.sees("Question 2 of 3");
    expect(await phone.send(doubleTap)).toContain("out of date");
    await phone.press(message, "Skip");
    await phone.write("It is Friday", await phone.sees("Question 3 of 3"));
    const review = await phone.sees("Review your answers");
    expect([message.text, message.buttons]).toEqual(["Continued below.", []]);
    expect(await phone.says("I meant Monday", message)).toContain("out of date");
    await phone.press(review, "Edit 1");
    await phone.press(review, "No");
    await phone.sees("Review your answers");
    expect(review.text).toContain("It is Friday");
    expect((await read(ask)).status).toBe("pending");
    await phone.press(review, "Submit");
    expect((await settled(ask)).outcome.answers).toEqual({
      q1: { selected: ["o2"], labels: ["No"] },
      q2: { skipped: true },
      q3: { text: "It is Friday" },
    });
  });

  it.concurrent("splits long text, and takes answers only on its last message", async () => {
    const { phone, asked, settled } = await paired();
    const [ask, last] = await asked({ question: "Which?", context: "🚀".repeat(3000) });
    const parts = phone.messages().slice(1);
    expect(
      parts
        .map(({ text }) => text)
        .join("")
        .match(/🚀/gu),
    ).toHaveLength(3000);
    expect(parts.map(({ disable_notification }) => disable_notification)).toEqual([true, false]);
    expect(await phone.says("Early", parts[0])).toContain("last message");
    await phone.write("Late", last);
    expect((await settled(ask)).outcome.answers.q1.text).toBe("Late");
  });

  it.concurrent("shows a long command whole, and takes a reply as a comment and never as a yes", async () => {
    const { phone, asked, settled, read } = await paired();
    const command = `echo ${"<&> ".repeat(1250)}; rm -rf build`;
    const [ask, last] = await asked(run(command));
    const blocks = phone
      .messages()
      .flatMap(({ text, entities }) =>
        entities
          .filter(({ type }) => type === "pre")
          .map(({ offset, length }) => text.slice(offset, offset + length)),
      );
    expect(blocks.join("")).toBe(command);
    expect(phone.messages().filter(({ buttons }) => buttons.length > 0)).toEqual([last]);
    expect(await phone.says("yes", last)).toContain("Nothing is decided");
    expect((await read(ask)).status).toBe("pending");
    await phone.press(last, "Reject");
    expect(await settled(ask)).toMatchObject({ status: "rejected", outcome: { comment: "yes" } });
  });

  it.concurrent("lets nobody approve from an excerpt, and spells out hidden characters", async () => {
    const { phone, asked, read } = await paired();
    const credential = token();
    for (const command of ["x".repeat(25_000), `curl -u ${credential}`]) {
      const [ask, message] = await asked(run(command));
      expect(labelsOf(message)).toEqual(["Reject"]);
      expect(message.text).toContain("only an excerpt");
      const forged = phone.pressOf(message, "Reject");
      forged.callback_query.data = forged.callback_query.data.replace("reject", "approve");
      expect(await phone.send(forged)).toContain("nothing was recorded");
      expect((await read(ask)).status).toBe("pending");
    }
    expect(JSON.stringify(phone.messages())).not.toContain(credential);
    expect((await asked(run("ls \u202Egnp.sh")))[1].text).toContain("ls \\u202egnp.sh");
  });

  it.concurrent("refuses a credential, and sends a secret to the web", async () => {
    const { phone, asked, read } = await paired();
    const credential = token();
    const bodies = [
      { question: "Token?" },
      { questions: ["Token?", "Why?"] },
      run("ls"),
      { kind: "secret", name: "GH", needs: "To push" },
    ];
    for (const body of bodies) {
      const [ask, message] = await asked(body);
      expect(await phone.says(credential, message)).toContain(
        body.kind === "secret" ? ask.url : 'kind "secret"',
      );
      expect((await read(ask)).status).toBe("pending");
    }
    expect(JSON.stringify(phone.messages()) + server.logs()).not.toContain(credential);
  });

  it.concurrent("settles only for the paired person, in the paired chat and topic, on the ask's message", async () => {
    const chatId = -Math.floor(Math.random() * 1e12);
    const { phone, asked, settled, read } = await paired({ place: { chatId, topicId: 7 } });
    const [ask, message] = await asked(shipIt);
    const [, other] = await asked(shipIt);
    const { userId } = phone;
    for (const place of [
      { chatId, topicId: 7 },
      { chatId, topicId: 8, userId },
      { chatId, userId },
      { userId },
    ]) {
      const elsewhere = phoneOn(bot, place);
      expect(await elsewhere.press(message, "Yes")).toContain("not paired");
      expect(await elsewhere.says("Yes", message)).toContain("not paired");
      expect(await elsewhere.says(`/answer ${ask.id} Yes`)).toContain("not paired");
    }
    expect(await phone.press({ ...message, message_id: other.message_id }, "Yes")).toContain("out of date");
    await phone.write(`/answer ${ask.id} Yes`, null, { forward_origin: { type: "hidden_user" } });
    expect(await phone.says("Yes")).toContain("answers nothing");
    expect((await read(ask)).status).toBe("pending");
    await phone.press(message, "No");
    expect((await settled(ask)).outcome.answers.q1.labels).toEqual(["No"]);
  });

  it.concurrent.each([
    ["losing the role", ({ agent }) => server.request("PATCH", `/v1/agents/${agent.id}`, { responders: [] })],
    [
      "an undone pairing",
      async ({ ben }) => {
        const [{ id }] = (await ben.request("GET", "/v1/telegram/pairings")).body.items;
        await ben.request("DELETE", `/v1/telegram/pairings/${id}`);
      },
    ],
    ["/unpair", ({ phone }) => phone.says("/unpair")],
    ["a removed member", ({ ben }) => server.request("DELETE", `/v1/members/${ben.id}`)],
  ])("settles nothing after %s", async (_name, undo) => {
    const scene = await paired();
    const [ask, message] = await scene.asked(shipIt);
    await undo(scene);
    expect(await scene.phone.press(message, "Yes")).toMatch(/not paired|no longer yours/);
    expect((await scene.read(ask)).status).toBe("pending");
  });

  it.concurrent("tells a stale button how its own ask ended, and leaves the next ask alone", async () => {
    const { phone, asked, read, agent } = await paired();
    const [first, message] = await asked({ ...shipIt, session: "one" });
    const stale = phone.pressOf(message, "Yes");
    await agent.request("POST", `/v1/asks/${first.id}/cancel`);
    const [second] = await asked({ ...shipIt, session: "one" });
    expect(await phone.send(stale)).toContain("withdrew");
    expect((await read(second)).status).toBe("pending");
    expect((await phone.sees("withdrew")).buttons).toEqual([]);
  });

  it.concurrent.each(["web", "api"])("names one winner when a press races the %s", async (door) => {
    await server.owner.turnUndoOff();
    const { phone, asked, settled } = await paired();
    const post = (url, fields, headers) =>
      fetch(server.url + new URL(url).pathname, {
        method: "POST",
        body: new URLSearchParams(fields),
        headers,
        redirect: "manual",
      });
    const [cookie] = (await post(await server.owner.signInUrl())).headers.getSetCookie()[0].split(";");
    const answerNo = {
      web: ({ url }) =>
        post(`${url}/answer`, { action: "answer", "pick-0": "1" }, { cookie, origin: server.url }),
      api: ({ id }) =>
        server.request("POST", `/v1/asks/${id}/answer`, {
          action: "answer",
          answers: { q1: { selected: ["o2"] } },
        }),
    }[door];
    for (let round = 0; round < 3; round++) {
      const [ask, message] = await asked(shipIt);
      const press = phone.pressOf(message, "Yes");
      // In the last round the press is known to come first.
      if (round === 2) await phone.send(press);
      const [alert, rival] = await Promise.all([phone.send(press), answerNo(ask)]);
      const { outcome } = await settled(ask);
      expect([outcome.via, outcome.answers.q1.labels, alert.includes("Ada answered")]).toEqual(
        rival.status === 409 ? ["telegram", ["Yes"], false] : [door, ["No"], true],
      );
      await until(() => message.text.includes(`${outcome.by.name} answered`));
    }
  });

  it.concurrent("shows votes as they are given anywhere, and a revocation", async () => {
    const [cy, di] = await Promise.all([server.addMember("Cy"), server.addMember("Di")]);
    const { phone, asked, agent, ben } = await paired();
    const route = { to: [ben.id, cy.id, di.id], quorum: 3 };
    const toolPolicy = [{ tool: "Bash", verdict: "ask", route }];
    await server.request("PATCH", `/v1/agents/${agent.id}`, { responders: [], toolPolicy });
    const [ask, message] = await asked(run("refund 900"));
    const approve = (member) => member.request("POST", `/v1/asks/${ask.id}/answer`, { action: "approve" });
    await approve(cy);
    expect(await phone.sees("Cy approved.")).toBe(message);
    expect(await phone.press(message, "Approve")).toContain("1 more approval");
    await until(() => labelsOf(message).join() === "Reject");
    await approve(di);
    await phone.sees("Cy, Ben and Di approved.");
    await cy.request("POST", `/v1/asks/${ask.id}/revoke`, {});
    expect(await phone.sees("was revoked")).toBe(message);
  });

  it.concurrent("keeps a held question from responders, and tells an author what became of their answer", async () => {
    const { phone, ask, read } = await paired({ review: "both" });
    const held = await ask(shipIt);
    const review = (action) => server.request("POST", `/v1/asks/${held.id}/review`, { action });
    expect(await phone.says("/open")).toContain("Nothing is waiting");
    await review("pass");
    const message = await phone.sees("Ship it?");
    expect(await phone.press(message, "Yes")).toContain("held");
    await until(() => message.buttons.length === 0);
    await review("refuse");
    await phone.sees("Your answer was refused");
    await phone.press(message, "No");
    await review("pass");
    expect((await read(held)).outcome).toMatchObject({
      via: "telegram",
      answers: { q1: { labels: ["No"] } },
    });
  });
});
