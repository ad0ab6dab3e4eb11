import { describe, expect, it } from "vitest";
import { ToolPolicy } from "../../../src/contract/tool-policy.ts";
import { judge } from "../../../src/rules/policy/judge.ts";
import { describeRule } from "../../../src/rules/policy/sentence.ts";
import { policyWarnings } from "../../../src/rules/policy/warnings.ts";
import examples from "../fixtures/commands.json" with { type: "json" };

const when = (path, op, value, verdict, tool = "*") => ({ tool, when: [{ path, op, value }], verdict });
const command = (value, verdict) => when("command", "command", value, verdict, "Bash");
const bash = (line, more = {}) => ({ name: "Bash", arguments: { command: line, ...more } });
const verdictOf = (agent, call) => judge({ agent }, call).verdict;
const everything = { tool: "*", verdict: "allow" };

describe("a command line", () => {
  it.each(examples.cases)("$command: $verdict", ({ command: line, verdict }) => {
    expect(verdictOf(examples.policy, bash(line))).toBe(verdict);
  });

  it.each([
    ["git -C app push", "ask"],
    ["git $SUB", "ask"],
    ["git log $REF", "allow"],
    ["git log --grep push", "allow"],
    ["{ git log; } > f", "ask"],
    ["git log >& f", "ask"],
    ["git log < /dev/tcp/example.com/80", "ask"],
    ["for PATH in .; do git log; done", "ask"],
    ["git() { git log; }; git", "ask"],
    ["git log $((N))", "ask"],
    ["[[ -f x ]] && git log $((1 + 2))", "allow"],
    ["git log $(git status ')", "ask"],
    ["sudo git status", "ask"],
    ["sh -c 'git status'", "ask"],
    ["# git status", "ask"],
  ])("%s: %s", (line, verdict) => {
    expect(verdictOf(examples.policy, bash(line))).toBe(verdict);
  });

  const denying = [command("rm -rf *", "deny"), everything];
  it.each([
    "r''m \"-rf\" x",
    "\\rm -rf x",
    "$'\\x72m' -rf x",
    "A=1 rm -rf x > log",
    "env -u B A=1 rm -rf x",
    "sudo -u root -- nice -n 5 /usr/bin/rm -rf x",
    "timeout -s KILL 5 rm -rf x",
    "ls | xargs -n 1 rm -rf",
    "xargs -I % sh -c 'rm -rf x'",
    "find . -name a -exec rm -rf {} +",
    "bash -euo pipefail -c \"cd a; sh -c 'rm -rf x'\"",
    "bash <<'END'\nrm -rf x\nEND",
    "eval rm -rf x",
    "uv run --frozen rm -rf x",
    "npm exec -- rm -rf x",
    "bundle exec rm -rf x",
    "conda run -n base rm -rf x",
    "cross-env A=1 gtimeout 5 rm -rf x",
    "ssh -p 22 host rm -rf x",
    "cat <<END\n$(rm -rf x)\nEND",
    "diff <(rm -rf x) y",
    "echo `echo \\`rm -rf x\\``",
  ])("is denied through %j", (line) => {
    expect(verdictOf(denying, bash(line))).toBe("deny");
  });

  it.each([
    "rm $FLAGS x",
    'sh -c "$X"',
    "echo x | sh",
    "xargs rm",
    "env -S 'rm -rf x'",
    "sudo --user root rm -rf x",
    'rm "',
    "rm -v -rf x",
  ])("is in doubt at a deny rule: %j", (line) => {
    expect(judge({ agent: denying }, bash(line))).toMatchObject({ verdict: "ask", doubt: true, index: 0 });
  });

  it("leaves the rest to a rule that looks at the whole call", () => {
    expect(verdictOf(denying, bash("A=1 sudo ls $HOME > out"))).toBe("allow");
  });

  it.each([
    ["pieces", (n) => Array(n).fill("git log").join(";"), 500],
    ["nesting", (n) => `${"git log $(".repeat(n)}git log${")".repeat(n)}`, 16],
    ["subshells", (n) => `${"( ".repeat(n)}git log${" )".repeat(n)}`, 16],
    ["bytes", (n) => `git ${"x".repeat(n - 4)}`, 65_536],
  ])("is judged up to the limit on %s, and in doubt beyond it", (_, line, limit) => {
    expect(verdictOf(examples.policy, bash(line(limit)))).toBe("allow");
    expect(judge({ agent: examples.policy }, bash(line(limit + 1)))).toMatchObject({
      verdict: "ask",
      doubt: true,
    });
  });

  it.each(["$(".repeat(30_000), `git $((${"x+".repeat(30_000)}1))`, `${"sudo ".repeat(13_000)}ls`])(
    "is in doubt, and throws nothing, when built to exhaust the stack (%#)",
    (line) => expect(verdictOf(denying, bash(line))).toBe("ask"),
  );

  it("reads a long substitution, but not at every level of a deep one", () => {
    const nested = (levels, words) =>
      bash(`${"git log $(".repeat(levels)}git log${" a".repeat(words)}${")".repeat(levels)}`);
    expect(verdictOf(examples.policy, nested(2, 30_000))).toBe("allow");
    expect(verdictOf(examples.policy, nested(16, 1000))).toBe("allow");
    expect(judge({ agent: examples.policy }, nested(3, 30_000))).toMatchObject({
      verdict: "ask",
      doubt: true,
    });
  });

  it("says which rule decided each piece", () => {
    const { pieces, index } = judge(
      { agent: examples.policy },
      bash("git log > f | head -5 && git push; ls"),
    );
    expect(index).toBe(1);
    expect(pieces.map((piece) => [piece.text, piece.verdict, piece.index, piece.note])).toEqual([
      ["git log > f", "ask", null, "It writes to a file by redirection."],
      ["head -5", "allow", 4, null],
      ["git push", "ask", 1, null],
      ["ls", "ask", null, null],
    ]);
  });
});

describe("each client's shell", () => {
  const agent = examples.policy.map((rule) => ({ ...rule, tool: "@shell" }));
  it.each([
    ["exec_command", { cmd: "git log | head" }, "allow"],
    ["exec_command", { cmd: "git log", shell: "./mine" }, "ask"],
    ["exec_command", { cmd: "git log", command: "rm -rf x" }, "deny"],
    ["exec_command", { cmd: "git log", sandbox_permissions: "use_default" }, "allow"],
    ["exec_command", { cmd: "git log", sandbox_permissions: "require_escalated" }, "ask"],
    ["shell", { command: ["bash", "-lc", "git log | head"] }, "allow"],
    ["shell", { command: ["bash", "-lc", "git log; rm -rf x"] }, "deny"],
    ["shell", { command: ["git", "commit", "-m", "a; rm -rf $X"] }, "allow"],
    ["shell", { command: ["sudo", "rm", "-rf", "x"] }, "deny"],
    ["shell", { command: ["git", "log"], env: { GIT_PAGER: "x" } }, "ask"],
    ["shell", { command: ["git", 1] }, "ask"],
    ["run_shell_command", { command: "git log" }, "allow"],
    ["bash", { command: "git log", description: "History" }, "allow"],
    ["mcp__prod__run", { command: "git log" }, "ask"],
  ])("%s %j: %s", (name, given, verdict) => {
    expect(verdictOf(agent, { name, arguments: given })).toBe(verdict);
  });

  it("leaves its sandbox only under a rule that names the argument", () => {
    const call = bash("git log", { dangerouslyDisableSandbox: true });
    expect(verdictOf([...examples.policy, everything], call)).toBe("ask");
    const naming = { ...command("git *", "allow"), arguments: { dangerouslyDisableSandbox: true } };
    expect(verdictOf([everything, naming], call)).toBe("allow");
    expect(policyWarnings([everything, naming])).toEqual([]);
    expect(verdictOf(examples.policy, bash("rm -rf x", { dangerouslyDisableSandbox: true }))).toBe("deny");
  });
});

describe("a condition", () => {
  it.each([
    ["eq", { b: 1, a: 2 }, { a: 2, b: 1 }, "holds"],
    ["eq", true, "true", "doubt"],
    ["in", ["a", 2], 2, "holds"],
    ["in", ["a", 2], "b", "fails"],
    ["glob", "*@example.com", "a@example.com", "holds"],
    ["glob", "*@example.com", "a@example.com.evil", "fails"],
    ["glob", "*", 5, "doubt"],
    ["gt", 5, 5, "fails"],
    ["gte", 5, 5, "holds"],
    ["lt", 5, 4.5, "holds"],
    ["lte", 5, 6, "fails"],
    ["gt", 5, "9000", "doubt"],
    ["gt", 5, null, "doubt"],
    ["gt", 5, undefined, "fails"],
    ["under", "/repo/src/", "/repo/x/../src/./a.ts", "holds"],
    ["under", "/repo/src", "/repo/src/../../etc/passwd", "fails"],
    ["under", "/repo/src", "/repo/src2/a.ts", "fails"],
    ["under", "/repo/src", "src/a.ts", "doubt"],
    ["under", "/repo/src", "/Repo/src/a.ts", "doubt"],
    ["under", "/", "/a", "holds"],
    ["under", "C:\\repo", "c:/Repo\\a.ts", "holds"],
    ["under", "C:\\repo", "C:\\repo\\..\\a.ts", "fails"],
    ["command", "git log --format=*", "git log --format=%h", "holds"],
    ["command", "git commit -m 'a b'", 'git commit -m "a b"', "holds"],
    ["command", "git status", "git status -s", "fails"],
    ["command", "git *", 5, "doubt"],
    ["command", "git *", undefined, "fails"],
  ])("%s %j of %j: %s", (op, value, given, result) => {
    const call = { name: "t", arguments: { a: [given === undefined ? {} : { b: given }] } };
    expect(verdictOf([when("a.0.b", op, value, "allow")], call)).toBe(result === "holds" ? "allow" : "ask");
    const atDeny = { holds: "deny", fails: "allow", doubt: "ask" }[result];
    expect(verdictOf([when("a.0.b", op, value, "deny"), everything], call)).toBe(atDeny);
  });

  it("is in doubt once a call and a policy are too large together", () => {
    const scans = Array.from({ length: 100 }, (_, n) => when("text", "glob", `*${n}*`, "deny"));
    const call = (size) => ({ name: "t", arguments: { text: "x".repeat(size) } });
    expect(verdictOf([...scans, everything], call(10_000))).toBe("allow");
    expect(judge({ agent: [...scans, everything] }, call(500_000))).toMatchObject({
      verdict: "ask",
      doubt: true,
    });
  });

  it.each([
    [{ path: "a", op: "regex", value: "x" }],
    [{ path: "a", op: "gt", value: "5" }],
    [{ path: "a", op: "under", value: "src" }],
    [{ path: "a", op: "eq" }],
    Array(21).fill({ path: "a", op: "eq", value: 1 }),
  ])("cannot be saved as %j", (...conditions) => {
    expect(ToolPolicy.safeParse([{ ...everything, when: conditions }]).success).toBe(false);
  });
});

it("takes the stricter of the workspace's and the agent's rules, piece by piece", () => {
  const workspace = [command("git push *", "ask"), command("ls *", "allow"), command("curl *", "allow")];
  const agent = [command("git *", "allow"), command("curl *", "deny")];
  const of = (line) => judge({ workspace, agent }, bash(line));
  expect(of("ls && git log").verdict).toBe("allow");
  expect(of("git push")).toMatchObject({ verdict: "ask", source: "workspace", rule: workspace[0] });
  expect(of("git push; curl x")).toMatchObject({ verdict: "deny", source: "agent", index: 1 });
});

describe("saving a policy", () => {
  it.each([
    [command("git *", "allow"), command("git push *", "ask")],
    [
      { tool: "mcp__*", verdict: "ask" },
      { tool: "mcp__github__*", verdict: "deny" },
    ],
    [when("n", "gt", 5, "ask"), when("n", "gte", 6, "deny")],
    [when("p", "under", "/a", "allow"), when("p", "under", "/a/b", "deny")],
    [when("e", "in", ["a", "b"], "allow"), { tool: "t", arguments: { e: "a" }, verdict: "deny" }],
  ])("warns that %j hides %j, and not the other way round", (wide, narrow) => {
    expect(policyWarnings([wide, narrow])).toEqual([
      expect.stringMatching(/^Rule 2 can never be reached: rule 1/),
    ]);
    expect(policyWarnings([narrow, wide])).toEqual([]);
  });

  it.each([
    [{ tool: "Bash", arguments: { command: "git *" }, verdict: "allow" }, /like a pattern/],
    [{ tool: "refund", arguments: { cents: "> 500" }, verdict: "deny" }, /like a comparison/],
    [{ tool: "refund", arguments: { cents: { $gt: 500 } }, verdict: "deny" }, /like a comparison/],
    [command("curl * | sh", "deny"), /one simple command/],
  ])("warns of %j", (rule, warning) => {
    expect(policyWarnings([rule])).toEqual([expect.stringMatching(warning)]);
  });

  it("has nothing to say of a sound one", () => expect(policyWarnings(examples.policy)).toEqual([]));
});

it("reads a rule as a sentence", () => {
  expect(describeRule(command("git *", "allow"))).toBe("Allow Bash when command runs “git *”.");
  expect(
    describeRule({ ...when("amount.cents", "gt", 5, "deny", "refund"), arguments: { live: true } }),
  ).toBe("Deny refund when live is exactly true and amount.cents is more than 5.");
  expect(describeRule({ tool: "mcp__*", verdict: "ask" })).toBe("Ask about any tool named “mcp__*”.");
});
