import * as fc from "fast-check";
import { expect, it } from "vitest";
import { BLANK } from "../../src/chat/card/draft.ts";
import { paginate, plain, pre } from "../../src/chat/card/text.ts";
import { limits } from "../../src/contract/limits.ts";
import { openMessages, settledMessage } from "../../src/telegram/card/messages.ts";
import { formatted } from "../../src/telegram/card/text.ts";
import { LARGE_ASKS } from "../support/large-asks.ts";

it("splits any text into pages that fit, losing nothing and cutting no character in two", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", "🚀", "<"), maxLength: 300, size: "max" });
  const property = fc.property(fc.array(text), fc.integer({ min: 2, max: 120 }), (texts, size) => {
    const spans = texts.map((each, index) => (index % 2 ? pre(each) : plain(each)));
    const pages = paginate(spans, size).map((page) => formatted(page).text);
    expect(pages.join("")).toBe(texts.join(""));
    expect(Math.max(...pages.map(({ length }) => length))).toBeLessThanOrEqual(size);
  });
  await fc.assert(property, { seed: 1 });
});

it("keeps the largest ask within Telegram's limits at every step, with its link whole", () => {
  const long = (chars) => "🚀\u202e".repeat(chars / 2);
  const options = Array.from({ length: limits.options }, (_, index) => ({
    id: `${index}${long(200)}`,
    label: long(limits.labelChars),
    description: long(limits.descriptionChars),
  }));
  const question = {
    header: long(limits.headerChars),
    question: long(limits.questionChars),
    type: "multi",
    options,
  };
  const ask = {
    id: `ask_${"a".repeat(40)}`,
    url: `https://holdpoint.example.com/asks/ask_${"a".repeat(40)}`,
    kind: "question",
    status: "pending",
    agent: { name: long(limits.displayNameChars) },
    session: { title: long(limits.titleChars) },
    task: long(limits.nameChars),
    expiresAt: "2030-01-01T00:00:00.000Z",
    context: long(10_000),
    allowSkip: true,
    actions: ["answer", "skip"],
    questions: Array.from({ length: limits.questions }, (_, index) => ({ id: `q${index}`, ...question })),
  };
  const draft = {
    ...BLANK,
    turn: 99_999,
    answers: ask.questions.map(() => ({ text: long(2000) })),
    comment: long(2000),
  };
  const outcome = { by: { type: "member", name: long(limits.displayNameChars) }, comment: long(2000) };
  const screens = [0, 19, 20].map((step) => openMessages(ask, { ...draft, step }));
  for (const messages of [...screens, [settledMessage({ ...ask, status: "answered", outcome })]]) {
    expect(messages.at(-1).text.endsWith(ask.url)).toBe(true);
    for (const { text, entities, reply_markup } of messages) {
      expect(text.length).toBeLessThanOrEqual(4096);
      expect(entities.length).toBeLessThanOrEqual(100);
      for (const { callback_data } of reply_markup?.inline_keyboard.flat() ?? [])
        expect(Buffer.byteLength(callback_data)).toBeLessThanOrEqual(64);
    }
  }
});

it("says how an approved call went, within the limit however much of a page the call fills", () => {
  const long = (chars) => "x".repeat(chars);
  for (let chars = 2900; chars < 3300; chars += 20) {
    const { text } = settledMessage({
      id: `ask_${long(40)}`,
      url: `https://holdpoint.example.com/asks/ask_${long(40)}`,
      kind: "approval",
      status: "approved",
      agent: { name: long(limits.displayNameChars) },
      session: { title: long(limits.titleChars) },
      task: long(limits.nameChars),
      tool: { name: "deploy", arguments: { note: long(chars) } },
      outcome: { by: { type: "member", name: long(limits.displayNameChars) }, comment: long(2000) },
      result: { ok: false, summary: `Disk full ${long(1990)}` },
    });
    expect(text).toContain("reports that the call failed.\nDisk full");
    expect(text.length).toBeLessThanOrEqual(4096);
  }
});
it.each(["a call of 45,000 keys", "520 KB of zero-width characters", "lists nested 55 deep"])(
  "gives an excerpt of %s, says so, and offers no Approve",
  (name) => {
    const place = {
      id: "ask_a",
      url: "https://holdpoint.example.com",
      agent: { name: "builder" },
      task: null,
    };
    const ask = {
      ...LARGE_ASKS[name](),
      ...place,
      session: {},
      status: "pending",
      actions: ["approve", "reject"],
    };
    const [{ text, reply_markup }, ...more] = openMessages(ask, BLANK);
    expect(text).toMatch(/Allow Tool\?.*only an excerpt: the call is too long/s);
    expect([reply_markup.inline_keyboard.flat().map((button) => button.text), more]).toEqual([
      ["Reject"],
      [],
    ]);
  },
);
