import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { judge } from "../../../src/rules/policy/judge.ts";

const rule = (value, verdict) => ({
  tool: "Bash",
  when: [{ path: "command", op: "command", value }],
  verdict,
});
const agent = [
  rule("rm *", "deny"),
  rule("git push *", "ask"),
  rule("git *", "allow"),
  rule("npm test *", "allow"),
  rule("head -5", "allow"),
];

/** The same policy over a program's real arguments, written apart from the engine. */
const isAllowed = ([program, ...rest]) =>
  (program === "git" && rest[0] !== "push") ||
  (program === "npm" && rest[0] === "test") ||
  (program === "head" && rest.join("\0") === "-5");

const scratch = mkdtempSync(join(tmpdir(), "holdpoint-bash-"));
const [bin, work, logs] = ["bin", "work", "logs"].map((name) => join(scratch, name));
for (const folder of [bin, work]) mkdirSync(folder);
// Files for patterns to find.
for (const name of ["push", "test", "rm"]) writeFileSync(join(work, name), "");
for (const name of ["git", "npm", "head", "rm", "curl"]) {
  const stub = `#!/bin/sh\nprintf '%s\\0' "$V" ${name} "$@" >> "$LOGS/$$"\necho push\n`;
  writeFileSync(join(bin, name), stub, { mode: 0o755 });
}
afterAll(() => rmSync(scratch, { recursive: true }));

/**
 * Nothing outside the scratch folder can be touched. A restricted bash refuses to write by redirection,
 * to change PATH and to run a program by its path. PATH holds only stubs, and the builtins are off.
 */
function run(line) {
  rmSync(logs, { recursive: true, force: true });
  mkdirSync(logs);
  const prelude = 'command_not_found_handle() { curl "not found" "$@"; }; enable -n $(compgen -b)';
  const env = {
    PATH: bin,
    HOME: work,
    LOGS: logs,
    V: "unset",
    X: "push x",
    E: "",
    I: "a[$(curl)]",
    P: "$(curl)",
  };
  const { stdout, stderr, error } = spawnSync("/bin/bash", ["--norc", "-rc", `${prelude}\n${line}`], {
    cwd: work,
    env,
    input: "",
    encoding: "utf8",
    timeout: 20_000,
  });
  if (error) throw error;
  const ran = readdirSync(logs).map((name) =>
    readFileSync(join(logs, name), "utf8").split("\0").slice(0, -1),
  );
  const faults = ran.filter(([variable, ...words]) => variable !== "unset" || !isAllowed(words));
  return { ran: ran.length, faults: [...faults, ...((stdout + stderr).match(/.*restricted.*/g) ?? [])] };
}

const pick = (list) => fc.constantFrom(...list.split("¦"));
const often = (arbitrary, weight) => ({ arbitrary, weight });
const wrapped = (inner, shapes) =>
  fc.tuple(pick(shapes), inner).map(([shape, text]) => shape.split("§").join(text));

const { line } = fc.letrec((tie) => ({
  word: fc.oneof(
    { maxDepth: 3, depthIdentifier: "line" },
    often(pick("status¦log¦-5¦test¦x¦'a; rm b'¦\"a && b\"¦a\\ b¦\\;¦'$(rm)'¦\\$X¦a#b¦~¦''"), 10),
    often(
      pick(
        // biome-ignore lint/suspicious/noTemplateCurlyInString: shell syntax
        "push¦pu''sh¦\\push¦$'\\x70ush'¦$'push\\0x'¦p*¦pus?¦[p]ush¦{push,x}¦p{u..u}sh¦{,}¦$X¦\"$X\"¦$E¦${E:-push}¦${V:=1}¦$((I))¦$((V=1))¦$((1+2))¦${P@P}¦${!I}¦${X:I}¦${X[I]}¦$[I]¦pu\\\nsh¦$\"push\"¦\"$@\"",
      ),
      4,
    ),
    often(pick(">f¦>>f¦2>&1¦>&f¦&>f¦<>f¦>|f¦<test¦<<<x¦{V}>&1¦>&2¦2>&-"), 2),
    often(
      wrapped(
        tie("line"),
        // biome-ignore lint/suspicious/noTemplateCurlyInString: shell syntax
        "$(§)¦\"$(§)\"¦`§`¦\"`§`\"¦<(§)¦'$(§)'¦${E:-$(§)}¦\"${E:-'$(§)'}\"¦${X#`§`}¦{a,$(§)}¦[$(§)]¦<<<$(§)¦<<A\n$(§)\nA\n¦<<'A'\n$(§)\nA\n¦<<A\n'`§`'\nA\n¦<<A\nA\\\n\n§\nA\n¦<<-A\n\tA\n§\n¦# §\n¦# \\\n§",
      ),
      3,
    ),
  ),
  simple: fc
    .tuple(
      fc.oneof(
        often(pick("git¦git log¦npm test¦'git'¦g\\it¦npm 'test'¦git status"), 14),
        often(pick("head -5¦head¦npm¦rm¦curl¦$E git¦$X¦V=1 git¦V=1¦r?¦eval¦export V=1"), 3),
      ),
      fc.array(tie("word"), { maxLength: 2 }),
    )
    .map(([program, words]) => [program, ...words].join(" ")),
  line: fc.oneof(
    { maxDepth: 3, depthIdentifier: "line" },
    often(tie("simple"), 5),
    often(
      fc.tuple(tie("line"), pick("; ¦ && ¦ || ¦ | ¦\n¦ |& "), tie("line")).map((parts) => parts.join("")),
      3,
    ),
    often(
      wrapped(
        tie("line"),
        "( § )¦{ §; }¦! §¦time §¦if git; then §; fi¦for V in 1; do §; done¦case x in x) §;; esac¦case $(§) in esac¦[[ -n $(§) ]]¦[[ I -eq 1 ]] || §¦[[ -v $I ]] || §¦((I)) || §¦{ §; } >f¦npm() { §; }; npm test",
      ),
      2,
    ),
  ),
}));

/** A slip of one character, where a parser and bash are likeliest to disagree. */
const slipped = fc
  .tuple(line, fc.nat(), pick("¦¦'¦\"¦\\¦`¦$¦(¦)¦{¦}¦#¦\n¦\\\n¦\r¦\t¦\u00a0¦ ¦;¦<¦!"), fc.nat(1))
  .map(
    ([text, at, added, cut]) =>
      text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut),
  );

const allows = (command) => judge({ agent }, { name: "Bash", arguments: { command } }).verdict === "allow";

it("notices a program, a variable and a write that the policy does not allow", () => {
  expect(run("git log | head -5")).toEqual({ ran: 2, faults: [] });
  for (const command of ["git $X", "git log $((I))", "V=1 git log", "git log >f", "echo x", "/bin/true"])
    expect(run(command).faults, command).not.toEqual([]);
});

it("runs only what the policy allows, whenever the verdict is allow", async () => {
  const numRuns = Number(process.env.POLICY_LINES ?? 1000);
  const lines = await fc.sample(fc.oneof(line, slipped), {
    seed: Number(process.env.POLICY_SEED ?? 1),
    numRuns,
  });
  const allowed = [...new Set(lines)].filter(allows);
  const results = allowed.map((command) => ({ command, ...run(command) }));
  expect(results.filter(({ faults }) => faults.length > 0)).toEqual([]);
  // An engine that allowed nothing would pass the check above.
  expect(results.filter(({ ran }) => ran > 1).length).toBeGreaterThan(numRuns / 50);
}, 600_000);
