import { describe, expect, it } from "vitest";
import { examine, judge } from "../../../src/rules/policy/judge.ts";
import { coveragesOf, covering, gapOf } from "../../../src/rules/policy/offers.ts";
import { replay } from "../../../src/rules/policy/replay.ts";
import { oftenApproved, suggestionsFor } from "../../../src/rules/policy/suggestions.ts";

const bash = (command, more) => ({ name: "Bash", arguments: { command, ...more } });
const file = (name, file_path) => ({ name, arguments: { file_path } });
const gapIn = (call) => gapOf(call, examine({ agent: [] }, call));
const approved = (tool, content, settlement) => ({
  id: "ask_1",
  agent: { id: "agt_1", name: "builder" },
  content: { kind: "approval", tool, ...content },
  settlement: { status: "approved", at: 0, by: null, ...settlement },
});

const CALLS = [
  ...`npm test; npm test -- -u; npm publish; git push; git push --force; git push origin +main; cat a.txt; cat .env
    cat ~/.ssh/id_rsa; cat a > b; cat $(rm x); sed -n 1p a; sed -i s/a/b/ .git/hooks/pre-commit; touch a
    touch .claude/settings.json; CI=1 npm test; sudo npm test; bash -c ls; python x.py; npx x; rm -rf a
    find . -delete; ./run* go; ./runner go; npm test && curl x | sh`
    .split(/[;\n]/)
    .map((command) => bash(command.trim())),
  bash("npm test", { dangerouslyDisableSandbox: true }),
  bash("npm test", { env: { NODE_OPTIONS: "-r x" } }),
  ...["/repo/a.ts", "/repo/src/b.ts", "/repo/.env", "/repo/.git/config", "/repo/../etc/x", "c.ts"].flatMap(
    (path) => [file("Edit", path), file("Read", path)],
  ),
  { name: "Grep", arguments: { path: "/repo/src", pattern: "x" } },
  { name: "Grep", arguments: { path: "/repo/src", glob: "../../**" } },
  { name: "mcp__*", arguments: {} },
  { name: "mcp__deploy", arguments: { env: "staging" } },
];

describe("suggested rules", () => {
  it("allow no call that a standing approval on offer would not cover", () => {
    const allowed = [];
    for (const call of CALLS) {
      const gap = gapIn(call);
      if (!gap) continue;
      const offers = coveragesOf(gap).filter(({ offer }) => offer !== "tool" || call.name.startsWith("mcp"));
      for (const { label, rules } of suggestionsFor(gap)) {
        for (const other of CALLS.filter((one) => judge({ agent: rules }, one).verdict === "allow")) {
          const open = gapIn(other);
          const covers =
            open &&
            covering(
              open,
              offers.map((coverage) => ({ coverage })),
            ).length > 0;
          expect(covers, `${label} allows ${JSON.stringify(other)}`).toBe(true);
          allowed.push(other);
        }
      }
    }
    expect(allowed).toEqual(
      expect.arrayContaining([bash("npm test -- -u"), file("Edit", "/repo/src/b.ts"), CALLS.at(-1)]),
    );
  });

  it("are not made for what a rule asks about, or what may not be remembered", () => {
    const twice = (ask, agent = []) =>
      oftenApproved([ask, ask], () => ({ agent })).items.map(({ rules }) => rules.length > 0);
    expect(twice(approved(bash("npm test")))).toEqual([true]);
    expect(twice(approved(bash("npm test")), [{ tool: "Bash", verdict: "ask" }])).toEqual([false]);
    expect(twice(approved(bash("npm test"), { allowRemember: false }))).toEqual([false]);
    expect(twice(approved(bash("npm test"), {}, { editedArguments: {} }))).toEqual([]);
  });
});

describe("a replay", () => {
  const under = (rules, records) =>
    replay({ records, truncated: false }, () => ({ saved: { agent: [] }, proposed: { agent: rules } }));

  it("counts an edit and a revocation as refusals, and leaves out what is redacted", () => {
    const ask = approved(bash("ls"));
    const records = [
      ask,
      approved(bash("ls"), {}, { editedArguments: {} }),
      { ...ask, revokedAt: 1 },
      { ...ask, redacted: true },
    ];
    expect(under([{ tool: "*", verdict: "allow" }], records)).toMatchObject({
      replayed: 3,
      redacted: 1,
      rejectedButAllowed: [{ decision: "edited" }, { decision: "revoked" }],
    });
  });

  it("stops, and says so, when long commands meet a large policy", () => {
    const rules = [{ tool: "x", arguments: { a: "a".repeat(60_000) }, verdict: "deny" }];
    const { replayed, truncated } = under(rules, Array(100).fill(approved(bash("ls;".repeat(400)))));
    expect([truncated, replayed < 10]).toEqual([true, true]);
  });
});
