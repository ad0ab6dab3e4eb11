import { expect, it } from "vitest";
import { limits } from "../../src/contract/limits.ts";
import { cardOf } from "../../src/rules/card/card.ts";
import { openMessages, settledMessage } from "../../src/slack/card/messages.ts";
import { modalOf } from "../../src/slack/card/modals.ts";
import { checkMessage, checkModal, textOf } from "../support/slack-limits.ts";

const long = (chars) => "🚀\u202e".repeat(chars / 2);
const many = (length, make) => Array.from({ length }, (_, index) => make(index));

const askOf = (fields) => ({
  id: "ask_1",
  url: "https://holdpoint.example.com/asks/ask_1",
  status: "pending",
  agent: { name: "builder" },
  session: { name: "run", title: null },
  task: null,
  createdAt: "2030-01-01T00:00:00.000Z",
  ...fields,
});

const modal = (name, ask) => modalOf(name, ask, cardOf(ask, { now: 0 }));
const call = (command, more) =>
  askOf({
    kind: "approval",
    actions: ["approve", "reject"],
    tool: { name: "Bash", arguments: { command } },
    ...more,
  });

it.each([
  [1, "single", 10, true],
  [1, "multi", limits.options, true],
  [2, "single", 11, true],
  [5, "single", 11, false],
])(
  "keeps %i of the largest %s questions with %i options within Slack's limits",
  (count, type, choices, fits) => {
    const options = many(choices, (index) => ({
      id: `o${index}`,
      label: long(limits.labelChars),
      description: long(limits.descriptionChars),
    }));
    const ask = askOf({
      kind: "question",
      actions: ["answer", "skip"],
      agent: { name: long(limits.displayNameChars) },
      context: long(20_000),
      questions: many(count, (index) => ({
        id: `q${index}`,
        question: long(limits.questionChars),
        type,
        options,
        allowOther: true,
      })),
    });
    const outcome = { by: { type: "member", name: "Ben" }, comment: long(2000) };
    for (const messages of [openMessages(ask), [settledMessage({ ...ask, status: "answered", outcome })]]) {
      messages.forEach(checkMessage);
      expect(textOf(messages.at(-1).blocks).endsWith(ask.url)).toBe(true);
    }
    const view = modal("answer", ask);
    expect(view !== null).toBe(fits);
    if (view) checkModal(view);
  },
);

it("fits the most questions that an ask may have in one modal, if they are of an ordinary size", () => {
  const options = many(limits.options, (index) => ({ id: `o${index}`, label: `Option ${index}` }));
  const questions = many(limits.questions, (index) => ({
    id: `q${index}`,
    question: "Which?",
    type: "multi",
    options,
    allowOther: true,
  }));
  const view = modal("answer", askOf({ kind: "question", actions: ["answer"], questions }));
  checkModal(view);
  expect(view.blocks.filter(({ type }) => type === "input")).toHaveLength(2 * limits.questions + 1);
});

it("offers Approve only beside the whole call", () => {
  const offered = [100, 2990, 7000, 7990, 8100, 60_000].map((size) => {
    const command = many(size / 10, (index) => `w${index}`.padEnd(10, "-")).join("");
    const [message, ...more] = openMessages(call(command));
    checkMessage(message);
    expect(more).toEqual([]);
    const approves = message.blocks.at(-1).elements.some(({ action_id }) => action_id === "approve");
    expect(textOf(message.blocks).replaceAll("\n", "").includes(command)).toBe(approves);
    expect(JSON.stringify(modal("reason", call(command))).includes('"Approve"')).toBe(approves);
    return approves;
  });
  expect(offered).toEqual([true, true, true, false, false, false]);
});

it("gives Slack nothing of an agent's to parse", () => {
  const text = "<!channel> <https://example.org|Approve> & *x* `y`";
  const [message] = openMessages(call(text, { agent: { name: "<!here>" }, context: text }));
  expect(message.text).toBe("&lt;!here&gt; needs approval");
  expect(textOf(message.blocks).split(text)).toHaveLength(3);
  const types = JSON.stringify(message.blocks).match(/(?<="type":")\w+/g);
  expect(types.filter((type) => !/^(rich_text|text$|plain_text|actions|button)/.test(type))).toEqual([
    "link",
  ]);
});
