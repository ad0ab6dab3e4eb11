import { describe, expect, it } from "vitest";
import { repairAsk } from "../../src/rules/repair/ask.ts";
import cases from "./fixtures/model-input.json" with { type: "json" };
import { refusalOf } from "./refusal.ts";

const questionsOf = (body) => repairAsk(body).request.questions;
const optionsOf = (options, rest = {}) => questionsOf({ question: "Which?", options, ...rest })[0].options;
const labelsOf = (options, rest = {}) => optionsOf(options, rest).map(({ label }) => label);
const faultOf = (body) => refusalOf(() => repairAsk(body)).errors[0];

describe("what models send", () => {
  it.each(cases.filter((each) => each.expect))("accepts $name", ({ body, expect: expected, warns }) => {
    const { request, warnings } = repairAsk(body);
    const read = request.questions.map((question) => ({
      ...question,
      labels: question.options.map(({ label }) => label),
      recommended: question.options.filter((option) => option.recommended).map(({ label }) => label),
    }));
    expect(read).toMatchObject(expected);
    expect(warnings).toEqual(warns ? [expect.stringContaining(warns)] : []);
  });

  it.each(cases.filter((each) => each.refused))("refuses $name", ({ body, refused }) => {
    expect(refusalOf(() => repairAsk(body))).toMatchObject({
      status: 422,
      detail: expect.stringContaining(refused),
    });
  });
});

describe("questions", () => {
  it("fills in every default of the smallest ask", () => {
    expect(repairAsk({ question: "Which database?", options: ["Postgres", "SQLite"] }).request).toStrictEqual(
      {
        kind: "question",
        questions: [
          {
            id: "q1",
            question: "Which database?",
            type: "single",
            options: [
              { id: "o1", label: "Postgres", recommended: false },
              { id: "o2", label: "SQLite", recommended: false },
            ],
            allowOther: true,
          },
        ],
        blocking: true,
        allowSkip: false,
        humanOnly: false,
        bindToSession: false,
      },
    );
  });

  it("reads Claude's AskUserQuestion, and keeps a preview where the person sees it", () => {
    const options = [
      { label: "Grid (Recommended)", description: "Dense", preview: "[a][b]" },
      { label: "List" },
    ];
    const [question] = questionsOf({
      questions: [{ question: "Layout?", header: "UI", multiSelect: false, options }],
    });
    expect(question.options[0]).toEqual({
      id: "o1",
      label: "Grid",
      description: "Dense\n\n[a][b]",
      recommended: true,
    });
  });

  it.each(["preview", "markdown"])("keeps the start of a long %s, and says so", (spelling) => {
    const { request, warnings } = repairAsk({
      question: "Layout?",
      options: [{ label: "A", description: "Dense!", [spelling]: "😀".repeat(3000) }],
    });
    expect(request.questions[0].options[0].description).toMatch(/^Dense!\n\n😀{100,}…$/u);
    expect(warnings).toEqual([expect.stringContaining(`options.0.${spelling}: Cut short`)]);
  });

  it("reads Codex's request_user_input", () => {
    const question = { id: "db", header: "DB", question: "Which?", isOther: false, isSecret: false };
    const { request, warnings } = repairAsk({ questions: [{ ...question, options: [{ label: "A" }] }] });
    expect(request.questions).toMatchObject([{ id: "db", type: "single", allowOther: false }]);
    expect(warnings).toEqual([]);
  });

  it.each([
    [{ type: "multi_select" }, "multi"],
    [{ type: "Checkbox" }, "multi"],
    [{ type: "select", multiple: 1 }, "multi"],
    [{ type: "single", multiSelect: true }, "single"],
    [{ type: "radio" }, "single"],
    [{ type: "question" }, "single"],
    [{ multiSelect: "False" }, "single"],
    [{ type: "text" }, "text"],
  ])("reads %j beside options as %s", (said, type) => {
    expect(questionsOf({ question: "Which?", options: ["A"], ...said })[0].type).toBe(type);
  });

  it("gives a confirmation its two options", () => {
    expect(labelsOf(undefined, { type: "confirm" })).toEqual(["Yes", "No"]);
  });

  it.each([
    { questions: "Which?", options: ["A"] },
    { questions: [{ question: "Which?" }], options: ["A"] },
    { questions: [], question: "Which?", options: '["A"]' },
    { question: { text: "Which?", choices: { label: "A" } } },
    { questions: ['{"question": "Which?", "options": ["A"]}'] },
    '{"question": "Which?", "options": [{"value": "A"}]}',
  ])("finds the one question in %j", (body) => {
    expect(questionsOf(body)).toMatchObject([{ question: "Which?", options: [{ label: "A" }] }]);
  });

  it("keeps a question that only starts with a bracket", () => {
    expect(questionsOf({ questions: "[urgent] Ship it?" })[0].question).toBe("[urgent] Ship it?");
  });

  it("does not copy one list of options into many questions", () => {
    const { request, warnings } = repairAsk({ questions: ["One?", "Two?"], options: ["A"] });
    expect(request.questions.map(({ type }) => type)).toEqual(["text", "text"]);
    expect(warnings).toEqual([expect.stringContaining("options")]);
  });

  it.each([{ is_secret: "true" }, { type: "password" }])("points %j to the secret kind", (said) => {
    expect(faultOf({ question: "Key?", ...said }).message).toContain('"kind": "secret"');
  });
});

describe("options", () => {
  it.each([
    "other",
    "Other…",
    "Other...",
    "Other (please specify)",
    "Other: ___",
    "Something else",
    "Other (type your own)",
  ])("leaves out a model's own %j", (other) => expect(labelsOf(["A", other])).toEqual(["A"]));

  it.each([
    "Others",
    "Other (Postgres 15)",
    "Otherwise",
    "Recommended",
    "(Recommended)",
    "A (not recommended)",
    "Not recommended",
  ])("keeps %j as it is", (label) =>
    expect(optionsOf([label])).toEqual([{ id: "o1", label, recommended: false }]),
  );

  it("keeps Other when the page will not offer its own", () => {
    expect(labelsOf(["A", "Other"], { allow_other: false })).toEqual(["A", "Other"]);
  });

  it.each(["A (recommended)", "A [Recommended]", "(Recommended) A", "A — recommended"])(
    "reads %j as a recommendation",
    (label) => {
      expect(optionsOf([label])).toEqual([{ id: "o1", label: "A", recommended: true }]);
    },
  );

  it("marks the option that the question recommends, but never a default", () => {
    expect(optionsOf(["A", "B"], { recommended: "B" }).map((option) => option.recommended)).toEqual([
      false,
      true,
    ]);
    expect(repairAsk({ question: "Which?", options: ["A"], default: "A" }).warnings[0]).toContain("default");
  });

  it("takes ids from values, from numbers and from the keys of a map", () => {
    const idsOf = (options) => optionsOf(options).map(({ id }) => id);
    expect(
      idsOf([
        { label: "Postgres", value: "pg" },
        { label: "SQLite", id: 2 },
      ]),
    ).toEqual(["pg", "2"]);
    expect(idsOf({ pg: "Postgres", lite: { label: "SQLite" } })).toEqual(["pg", "lite"]);
  });

  it("refuses to guess where a string of options splits", () => {
    expect(faultOf({ question: "Which?", choices: "A, B" }).path).toBe("choices");
  });
});

describe("ids", () => {
  it("never defaults to an id that was given", () => {
    const questions = questionsOf({
      questions: ["One?", { id: "q1", question: "Two?" }, { id: "q1_2", question: "3?" }],
    });
    expect(questions.map(({ id }) => id)).toEqual(["q1_3", "q1", "q1_2"]);
    expect(optionsOf([{ id: "o2", label: "A" }, "B"]).map(({ id }) => id)).toEqual(["o2", "o2_2"]);
  });

  it("refuses two options with one id, however it is typed", () => {
    const options = [
      { id: 1, label: "A" },
      { id: "1", label: "B" },
    ];
    expect(faultOf({ question: "Which?", options }).path).toBe("options.1.id");
  });

  it.each(["__proto__", "constructor", "toString"])(
    "refuses %s for a question, and keeps it for an option",
    (id) => {
      expect(faultOf({ questions: [{ id, question: "Which?" }] }).path).toBe("questions.0.id");
      expect(optionsOf([{ id, label: "A" }])[0].id).toBe(id);
    },
  );
});

describe("refusals", () => {
  const long = (count) => "x".repeat(count + 1);

  it.each([
    [{ prompt: long(8192) }, "prompt", "8192"],
    [{ questions: ["Fine?", long(8192)] }, "questions.1", "8192"],
    [{ questions: { question: "Which?", title: long(128) } }, "questions.title", "128"],
    [{ question: "Which?", choices: ["Other", "A", long(512)] }, "choices.2", "512"],
    [{ question: "Which?", choices: ["Other", { text: "A", desc: long(2048) }] }, "choices.1.desc", "2048"],
    [{ question: "Which?", choices: ["A", null] }, "choices.1", "Must be text"],
    [{ question: "Which?", choices: Array(51).fill("A") }, "choices", "50"],
    [{ questions: Array(21).fill(null) }, "questions", "20"],
    [{ questions: [] }, "questions", "at least one"],
    [{ question: "Which?", allow_skip: "maybe" }, "allow_skip", "true or false"],
    [{ question: "Which?", type: "slider" }, "type", '"multi"'],
    [{ question: "Which?", task_id: long(256) }, "task_id", "256"],
    [{ question: "Which?", context: long(65_536) }, "context", "64 KiB"],
    [{}, "question", "Required"],
  ])("names the field as written, and the limit or the fix (%#)", (body, path, words) => {
    expect(faultOf(body)).toEqual({ path, message: expect.stringContaining(words) });
  });
});

describe("lists as Python prints them", () => {
  const optionsOf = (options) => repairAsk({ question: "Which?", options }).request.questions[0].options;

  it.each([
    ["['Redis', 'None']", ["Redis", "None"]],
    ["('Redis',)", ["Redis"]],
    ["[\n  u'a, b',\n  'True',\n]", ["a, b", "True"]],
    [
      String.raw`["it's", 'say "it\'s"', 'C:\\new', 'caf\xe9 \U0001f600', '\d']`,
      ["it's", `say "it's"`, "C:\\new", "café 😀", "\\d"],
    ],
    ["[True, False, 1.5]", ["true", "false", "1.5"]],
    ["{'a': 'Redis', 'b': 'None'}", ["Redis", "None"]],
  ])("reads %s", (options, labels) => {
    expect(optionsOf(options).map(({ label }) => label)).toEqual(labels);
  });

  it("reads dicts, with their flags and their None", () => {
    const questions =
      "[{'question': 'Cache?', 'header': None, 'options': [{'label': 'A', 'recommended': True}]}]";
    expect(repairAsk({ questions }).request.questions).toMatchObject([
      { question: "Cache?", options: [{ label: "A", recommended: true }] },
    ]);
  });

  it.each(["['a', 'b'", "['it's']", "['a' 'b']", "['a', os.name]"])("refuses %s", (options) => {
    expect(refusalOf(() => optionsOf(options)).errors[0].path).toBe("options");
  });

  it("leaves alone a question in brackets, and refuses a call that is not JSON", () => {
    const question = "('a' or 'b')";
    expect(repairAsk({ questions: question }).request.questions[0].question).toBe(question);
    expect(refusalOf(() => repairAsk({ tool: "{'name': 'rm', 'arguments': {}}" })).status).toBe(422);
  });
});
