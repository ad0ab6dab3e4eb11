import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { canonicalJson } from "../../../src/rules/json.ts";
import { judge } from "../../../src/rules/policy/judge.ts";

function classifyTool(agent, call) {
  const { verdict, rule } = judge({ agent }, call);
  return { verdict, rule };
}

const allows = (rule, name, given = {}) =>
  classifyTool([{ ...rule, verdict: "allow" }], { name, arguments: given }).verdict === "allow";

describe("rules without conditions", () => {
  it("lets the first rule that matches decide, and asks when none does", () => {
    const policy = [
      { tool: "fs.delete", verdict: "deny" },
      { tool: "fs.*", verdict: "allow" },
    ];
    const classify = (name) => classifyTool(policy, { name, arguments: {} });
    expect(classify("fs.delete")).toEqual({ verdict: "deny", rule: policy[0] });
    expect(classify("fs.read")).toEqual({ verdict: "allow", rule: policy[1] });
    expect(classify("fsXread")).toEqual({ verdict: "ask", rule: null });
  });

  it("matches whole names, as a regular expression would", async () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
    const agrees = fc.property(text("a", "b", "*"), text("a", "b"), (tool, name) => {
      expect(allows({ tool }, name)).toBe(new RegExp(`^${tool.replaceAll("*", ".*")}$`).test(name));
    });
    await fc.assert(agrees, { seed: 1, numRuns: 2000 });
  });

  it("does not backtrack over many stars", () => {
    expect(allows({ tool: `${"a*".repeat(127)}b` }, "a".repeat(256))).toBe(false);
  });

  it("wants exactly the stated values, in any order of keys", () => {
    const rule = { tool: "run", arguments: { command: "git *", flags: { a: 1, b: null } } };
    expect(allows(rule, "run", { flags: { b: null, a: 1 }, command: "git *", cwd: "/" })).toBe(true);
    expect(allows(rule, "run", { flags: { b: null, a: 1 }, command: "git push" })).toBe(false);
    expect(allows(rule, "run", { flags: { b: null, a: "1" }, command: "git *" })).toBe(false);
  });

  it.each([
    [{ force: null }, {}],
    [{ length: 1 }, ["a"]],
    [{ 0: "a" }, "a"],
    [{ a: null }, null],
    [JSON.parse('{"__proto__": {}}'), {}],
  ])("does not find %j in %j", (required, given) => {
    expect(allows({ tool: "*", arguments: required }, "run", given)).toBe(false);
  });
});

/** The whole of the policy in 0.1.0. */
function released(policy, call) {
  const given = call.arguments;
  const named = typeof given === "object" && given !== null && !Array.isArray(given) ? given : {};
  const argument = (key) => (Object.hasOwn(named, key) ? canonicalJson(named[key]) : undefined);
  const rule = policy.find(
    ({ tool, arguments: required = {} }) =>
      matchesPattern(tool, call.name) &&
      Object.entries(required).every(([key, value]) => argument(key) === canonicalJson(value)),
  );
  return rule ? { verdict: rule.verdict, rule } : { verdict: "ask", rule: null };
}

function matchesPattern(pattern, name) {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let from = first.length;
  for (const piece of pieces) {
    const at = name.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return name.length - last.length >= from && name.endsWith(last);
}

it("gives every policy that 0.1.0 could store the verdicts that it gave", async () => {
  const names = ["Bash", "exec_command", "Read", "@shell", "@read", "refund"];
  const value = fc.constantFrom(
    ...["git status", "git *", "a; rm -rf x", 'broken "', "", "$X > y", "x".repeat(70_000), "/a/../b"],
    ...[5, "5", null, true, ["bash", "-lc", "ls"], { b: 1 }],
  );
  const given = fc.dictionary(fc.constantFrom("command", "cmd", "a", "a.b", "path", "shell", "env"), value, {
    maxKeys: 2,
  });
  const rule = fc.record(
    {
      tool: fc.constantFrom(...names, "*", "B*", "*e*"),
      arguments: given,
      verdict: fc.constantFrom("allow", "ask", "deny"),
    },
    { requiredKeys: ["tool", "verdict"] },
  );
  const call = fc.record({ name: fc.constantFrom(...names), arguments: fc.oneof(given, given, value) });
  const agrees = fc.property(fc.array(rule, { maxLength: 8 }), call, (policy, one) => {
    const [now, then] = [classifyTool(policy, one), released(policy, one)];
    expect(now.verdict).toBe(then.verdict);
    expect(now.rule).toBe(then.rule);
  });
  await fc.assert(agrees, { seed: 1, numRuns: 4000 });
});
