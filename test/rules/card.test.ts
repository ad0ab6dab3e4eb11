import { buildSync } from "esbuild";
import { describe, expect, it } from "vitest";
import { cardOf } from "../../src/rules/card/card.ts";
import { WORDS } from "../../src/rules/card/words.ts";

const now = Date.parse("2030-01-01T12:00:00Z");
const shared = {
  status: "pending",
  agent: { name: "builder" },
  session: { name: "s", title: null },
  task: null,
  createdAt: "2030-01-01T11:56:00Z",
  expiresAt: "2030-01-01T12:10:00Z",
  outcome: null,
  held: null,
};
const call = { ...shared, kind: "approval", tool: { name: "Bash", arguments: { command: "rm -r a" } } };
const question = { id: "q1", question: "1?", type: "text", options: [] };
const outcome = { at: shared.createdAt, by: { type: "member", name: "Ada" }, via: "web" };
const names = (ask, options = {}) => cardOf(ask, { now, ...options }).actions.map(({ name }) => name);

describe("the card model", () => {
  it("offers what the server allows and nothing else, with the main button first", () => {
    const all = { ...call, allowEdit: true, actions: ["cancel", "steer", "reject", "approve"] };
    expect(names(all)).toEqual(["approve", "reject", "edit", "askBack", "steer", "cancel"]);
    expect(names({ ...all, actions: ["approve"] }, { withoutRemarks: true })).toEqual(["approve"]);
    expect(names({ ...all, actions: ["review", "something newer"] })).toEqual(["pass", "refuse"]);
    expect(cardOf({ ...all, actions: [] }, { now })).toMatchObject({
      actions: [],
      notices: [{ text: WORDS["notice.readOnly"] }],
    });
  });

  it.each([
    ["Edit", { file_path: "src/retry.ts", old_string: "a", new_string: "b" }, "Edit: src/retry.ts"],
    [
      "Write",
      { file_path: `/home/ada/${"deep/".repeat(40)}billing/retry.ts` },
      "Write: …/deep/deep/deep/billing/retry.ts",
    ],
    ["Edit", { file_path: `C:\\shop\\${"n".repeat(40)}.ts` }, `Edit: …\\${"n".repeat(40)}.ts`],
    [
      "apply_patch",
      {
        command: "*** Begin Patch\n*** Update File: a.ts\n@@\n-1\n+2\n*** Add File: b.ts\n+3\n*** End Patch",
      },
      "apply_patch: a.ts (and 1 more)",
    ],
    ["Bash", { command: "rm -r a", path: "harmless.txt" }, "Bash: rm -r a"],
    ["ExitPlanMode", { plan: "\n# Issue tokens\n\n1. Add the table" }, "Plan: Issue tokens"],
  ])("names what a call of %s is about in its headline", (name, args, headline) => {
    expect(cardOf({ ...call, tool: { name, arguments: args } }, { now }).headline).toBe(headline);
  });

  it("says where a coding agent works, and folds what was last said, except the message that a reply answers", () => {
    const about = {
      workplace: { repository: "acme/shop", branch: "main", folder: "/src/shop" },
      conversation: { lastPrompt: "Fix it", lastMessage: "Fixed." },
    };
    const where = { type: "workplace", parts: [{ text: "acme/shop" }, { text: "main" }] };
    const prompt = { type: "folded", text: "Fix it" };
    expect(cardOf({ ...call, ...about }, { now }).sections.slice(0, 3)).toMatchObject([
      where,
      prompt,
      { type: "folded", text: "Fixed." },
    ]);
    const actions = ["skip", "answer", "steer", "cancel"];
    const followUp = {
      ...shared,
      ...about,
      kind: "question",
      questions: [question],
      followUp: true,
      actions,
    };
    expect(cardOf(followUp, { now })).toMatchObject({
      headline: "Fixed.",
      sections: [where, prompt, { type: "markdown", text: "Fixed." }],
      actions: [{ label: "Reply" }, { label: "Done" }],
    });
    expect(cardOf({ ...followUp, redacted: true }, { now }).sections).toEqual([]);
  });

  it("heads a call with its command or its file, and an edited one with what was approved", () => {
    const edit = { ...call, tool: { name: "Edit", arguments: { old_string: "a", file_path: "/src/a.ts" } } };
    const edited = { ...outcome, edited: true, arguments: { command: "ls a" } };
    const asks = [call, edit, { ...call, status: "approved", outcome: edited }];
    expect(asks.map((ask) => cardOf(ask, { now }).headline)).toEqual([
      "Bash: rm -r a",
      "Edit: /src/a.ts",
      "Bash: ls a",
    ]);
  });

  it("does not show a revoked approval as one that will run", () => {
    const revoked = { ...call, status: "approved", outcome, delivery: "unconfirmed", revokedAt: outcome.at };
    expect(cardOf(revoked, { now })).toMatchObject({
      verdict: { word: "Revoked", sentence: "Ada approved, but the approval was revoked", tone: "warn" },
      outcome: { delivery: "Revoked before builder claimed it, so it may not run." },
    });
  });

  it("leaves a placeholder in a name as it is, and draws a kind that it does not know", () => {
    const card = cardOf({ ...shared, kind: "poll", agent: { name: "{kind} $&" } }, { now });
    expect([card.title, card.headline]).toEqual(["poll from {kind} $&", WORDS["headline.unknown"]]);
  });

  it("takes every fixed word from the table", () => {
    const words = Object.fromEntries(
      Object.entries(WORDS).map(([key, text]) => [
        key,
        text.replace(/\{\w+\}|\w/g, (it) => (it[1] ? it : "語")),
      ]),
    );
    const base = { ...shared, agent: { name: "1" }, session: { name: "1" }, task: "1" };
    const by = { type: "agent", name: "1" };
    const tried = [{ command: "1", exitCode: 1, output: "" }];
    const asks = [
      { kind: "question", questions: [question, question], actions: ["answer", "skip", "steer", "cancel"] },
      {
        kind: "approval",
        tool: { name: "1", arguments: {} },
        allowEdit: true,
        actions: ["approve", "reject"],
      },
      {
        kind: "assist",
        needs: "1",
        unblocks: "1",
        tried,
        work: { saved: null },
        actions: ["answer", "cancel"],
      },
      {
        kind: "secret",
        name: "1",
        needs: "1",
        actions: ["provide", "review"],
        heldAnswer: { state: "held", by },
      },
      { kind: "assist", redacted: true, status: "answered", outcome: { by, text: "1" } },
    ];
    const unseen = new Set(["type", "tone", "icon", "name", "id"]);
    for (const ask of asks) {
      const shown = [];
      JSON.stringify(cardOf({ ...base, ...ask }, { now, words }), (key, value) => {
        if (typeof value === "string" && !unseen.has(key)) shown.push(value);
        return value;
      });
      expect(shown.join()).toMatch(/^[^a-z]*語[^a-z]*$/i);
    }
  });

  it("bundles with nothing from outside its folder but the cache of printed calls", () => {
    const options = { entryPoints: ["src/rules/card/card.ts"], bundle: true, write: false, metafile: true };
    const inputs = Object.keys(buildSync(options).metafile.inputs);
    expect(inputs.filter((path) => !path.startsWith("src/rules/card/"))).toEqual([
      "src/contract/compact-json.ts",
    ]);
  });
});
