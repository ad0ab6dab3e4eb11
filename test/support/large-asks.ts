// Asks that are within every limit, and as costly to show as each part of a card allows.
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const call = (args, tool = {}) => ({
  kind: "approval",
  allowEdit: true,
  tool: { name: "Tool", arguments: args, ...tool },
});
const withContext = (unit) => ({ question: "Ship it?", context: unit.repeat(65_000 / unit.length) });
const nested = (depth, value) => (depth === 0 ? value : [nested(depth - 1, value)]);
const edits = (count, make) => ({ edits: times(count, make) });

export const manyKeys = () => Object.fromEntries(times(45_000, (index) => [`k${index}`, 1]));

export const LARGE_ASKS = {
  "a call of 45,000 keys": () => call(manyKeys()),
  "a call of 16,000 settings": () =>
    call(Object.fromEntries(times(16_000, (index) => [`setting_${index}`, `value ${index}`]))),
  "50 edits of 1,700 lines": () =>
    call(edits(50, () => ({ old_string: "a\n".repeat(1700), new_string: "b\n".repeat(1700) }))),
  "50 edits that are slow to compare": () =>
    call(
      edits(50, () => ({
        old_string: "a\n".repeat(1700),
        new_string: "a\na\na\na\na\na\na\na\nb\n".repeat(188),
      })),
    ),
  "edits inside edits": () => call(edits(50, () => edits(50, () => edits(20, () => ({ a: 1 }))))),
  "520 KB of zero-width characters": () => call({ text: "\u200b\u200c".repeat(86_600) }),
  "520 KB of ampersands": () => call({ command: "&".repeat(520_000) }),
  "a file of 500 KB": () => call({ file_path: "/repo/a.txt", content: "A line of a file.\n".repeat(27_000) }),
  "500 KB of code about passwords": () =>
    call({
      file_path: "/repo/login.ts",
      content: times(
        5200,
        (index) =>
          `const api_key${index} = token(password); // The secret is at https://example.com/settings/${index}\n`,
      ).join(""),
    }),
  "a patch of 20,000 files": () =>
    call({ command: `*** Begin Patch\n${times(20_000, (index) => `*** Add File: ${index}\n`).join("")}` }),
  "patches of empty lines": () =>
    call(Object.fromEntries(times(8, (index) => [`p${index}`, `@@ ${"\n".repeat(32_000)}`]))),
  "lists nested 55 deep": () =>
    call(Object.fromEntries(times(8, (index) => [`l${index}`, nested(55, Array(30_000).fill(1))]))),
  "a plan of 500 KB": () => call({ plan: "- *a* `b`\n".repeat(46_000) }, { name: "ExitPlanMode" }),
  "a schema of 40 long lists": () =>
    call(
      { f0: "x".repeat(400_000) },
      {
        schema: {
          $defs: { list: { enum: times(100, (index) => `${index}${"&".repeat(550)}`) } },
          properties: Object.fromEntries(times(40, (index) => [`f${index}`, { $ref: "#/$defs/list" }])),
        },
      },
    ),
  "Markdown of nested quotes": () => withContext(`${">".repeat(38)}a\n\n`),
  "Markdown of links": () => withContext("http://a.b "),
  "Markdown of brackets": () => withContext("![["),
  "Markdown of emphasis": () => withContext("*a*_"),
  "Markdown of list items": () => withContext("- - - - a\n"),
  "a small table of 20,000 cells": () => ({
    question: "Ship it?",
    context: `${"|a".repeat(130)}\n${"|-".repeat(130)}\n${"x\n".repeat(145)}`,
  }),
  "1,000 long options": () => ({
    questions: times(20, (index) => ({
      question: `${index} ${"`a` ".repeat(1000)}`,
      options: times(50, (at) => ({ label: `${at}${"&".repeat(300)}`, description: "`<`&".repeat(140) })),
    })),
  }),
  "50 commands that were tried": () => ({
    kind: "assist",
    task: "large",
    needs: "Help",
    unblocks: "The release",
    tried: times(50, () => ({
      command: `a${"\u200b\u200c".repeat(2000)}`,
      exitCode: 1,
      output: "<".repeat(4096),
    })),
  }),
  "a small call of zero-width characters": () => call({ text: "\u200b\u200c".repeat(6500) }),
};

const withStrings = (args, change) =>
  JSON.parse(JSON.stringify(args), (_, value) => (typeof value === "string" ? change(value) : value));

/** Ways to edit a call, from the least new text to the most. */
export const EDITS = {
  add: (args) => ({ ...args, added: "by a person" }),
  change: (args) => ({ ...withStrings(args, (text) => `x${text.slice(1, -1)}x`), added: 1 }),
  rewrite: (args) =>
    JSON.parse(
      JSON.stringify(args).replace(/(?<!\\)[a-t&]/g, (char) => (char === "&" ? "|" : char.toUpperCase())),
    ),
};
