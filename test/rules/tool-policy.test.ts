import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { classifyTool } from "../../src/rules/tool-policy.ts";

const allows = (rule, name, given = {}) =>
  classifyTool([{ ...rule, verdict: "allow" }], { name, arguments: given }).verdict === "allow";

describe("classifyTool", () => {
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
