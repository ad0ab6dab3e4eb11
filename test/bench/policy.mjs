// `npm run bench:policy`. The method and the latest figures are in docs/policy.md.
import { parseArgs } from "node:util";
import { ToolPolicy } from "../../src/contract/tool-policy.ts";
import { examine } from "../../src/rules/policy/judge.ts";
import { coveragesOf, gapOf } from "../../src/rules/policy/offers.ts";
import { withStarterSets } from "../../src/rules/policy/starter-sets.ts";
import { median, round } from "./statistics.mjs";

const rounds = Number(parseArgs({ options: { rounds: { type: "string", default: "15" } } }).values.rounds);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const bash = (command) => ({ name: "Bash", arguments: { command } });
const fill = (unit, start = "", end = "") =>
  start + unit.repeat((65_536 - start.length - end.length) / unit.length) + end;

/** As many such rules as a policy holds. */
function largest(verdict, conditions) {
  const rules = times(200, (index) => ({ tool: "*", when: conditions(index), verdict }));
  while (!ToolPolicy.safeParse(rules).success) rules.pop();
  return rules;
}

const runs = (value) => ({ path: "command", op: "command", value });
const starters = withStarterSets([], ["read", "test", "git"], "/repo");
const policies = {
  "starter sets": starters,
  "200 rules": largest("deny", (n) => [...times(4, () => runs("git *")), runs(`git log a${n} *`)]),
  "20 conditions a rule": largest("allow", (n) => [...times(19, () => runs("*")), runs(`git a${n}`)]),
  "lists of patterns": largest("deny", (n) => [runs(times(30, (m) => `* *${n}*${m}`))]),
  "quoted patterns": largest("ask", (n) => [runs(times(30, (m) => `'a' ${n}${m}`))]),
  globs: largest("deny", (n) => [
    ...times(4, () => ({ path: "command", op: "glob", value: "*" })),
    { path: "command", op: "glob", value: `*${"a".repeat(30)}b${n}*` },
  ]),
  folders: largest("allow", (n) => [{ path: "command", op: "within", value: "/repo" }, runs(`a${n}`)]),
};
const calls = {
  "500 pieces": bash(times(500, (n) => `git log ${n} ${"a".repeat(115)}`).join(";")),
  "32,000 words": bash(fill(" a", "git log")),
  "21,000 options": bash(fill(" -a", "git")),
  "21,000 expansions": bash(fill(" $a", "git log")),
  "one word": bash(fill("a", "cat ")),
  "one path": bash(fill("/.env-", "cat ", "/x")),
  "16 substitutions": bash(fill(" a", "git log $(".repeat(16), ")".repeat(16))),
  "16 wrappers": bash(fill(" a", "eval ".repeat(16))),
  "unclosed nesting": bash(fill("$(")),
  "quoted words": bash(fill(' "a"', "git log")),
  braces: bash(fill("{", "git ")),
  "512 KiB": bash("a".repeat(524_000)),
};

/** All that the server does with a call: the verdict, and then the offers. */
function time(policy, call, count) {
  return median(
    times(count, () => {
      const start = performance.now();
      const gap = gapOf(call, examine({ agent: policy, workspace: policy }, call));
      if (gap) coveragesOf(gap);
      return performance.now() - start;
    }),
  );
}

const ordinary = time(starters, bash("cd /repo && npm test -- --run 2>&1 | tail -20"), rounds * 100);
const pairs = Object.entries(policies)
  .flatMap(([policy, rules]) =>
    Object.entries(calls).map(([call, one]) => ({ policy, call, ms: round(time(rules, one, rounds), 1) })),
  )
  .sort((a, b) => b.ms - a.ms);
console.table(pairs.slice(0, 10));
console.log(
  `An ordinary call: ${round(ordinary, 3)} ms (target 1). The worst: ${pairs[0].ms} ms (target 50).`,
);
process.exitCode = ordinary < 1 && pairs[0].ms < 50 ? 0 : 1;
