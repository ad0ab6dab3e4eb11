import { describe, expect, it } from "vitest";
import { ToolPolicy } from "../../../src/contract/tool-policy.ts";
import { examine, judge } from "../../../src/rules/policy/judge.ts";
import { coveragesOf, covering, gapOf, labelOf } from "../../../src/rules/policy/offers.ts";
import { withStarterSets } from "../../../src/rules/policy/starter-sets.ts";
import { policyWarnings } from "../../../src/rules/policy/warnings.ts";
import examples from "../fixtures/commands.json" with { type: "json" };

const bash = (command, more = {}) => ({ name: "Bash", arguments: { command, ...more } });
const file = (name, file_path) => ({ name, arguments: { file_path } });
const lines = (text) => text.trim().split(/\n\s*/);

describe("the starter sets", () => {
  const agent = withStarterSets([], ["read", "test", "git"], "/repo");
  const verdictOf = (call) => judge({ agent }, call).verdict;

  it("guard the options of a program that another one runs", () => {
    const agent = withStarterSets([], ["test"]);
    const verdictOf = (line) => examine({ agent }, bash(line)).judgement.verdict;
    expect(verdictOf("uv run pytest -q")).toBe("allow");
    expect(verdictOf("uv run pytest --basetemp=src")).toBe("ask");
  });

  it("save without a warning, and are added once", () => {
    expect(policyWarnings(ToolPolicy.parse(agent))).toEqual([]);
    expect(withStarterSets(agent, ["git"], "/repo")).toEqual(agent);
  });

  it.each([
    ...lines(`cd /repo && npm test -- --run 2>&1 | tail -20
      grep -rn "/api/users" src --include=*.ts
      rg -n -A 3 'process.env' -g '*.{ts,tsx}' src
      sed -n '10,40p' src/app.ts
      find . -name '*.json' -not -path './node_modules/*' | sort | uniq -c
      wc -l src/*.ts; echo "exit $?"
      cat .env.example
      git -C /repo log --oneline -5 -- src
      git show HEAD~1:src/app.ts
      git switch -c fix/login && git add -A && git commit -am "Read ../.env; -n --force"`),
    "git commit -m \"$(cat <<'EOF'\nMend the user's login\nEOF\n)\"",
  ])("allow %j", (line) => expect(verdictOf(bash(line))).toBe("allow"));

  it.each(
    lines(`git -c core.pager=./x log
      git log --output=notes.txt
      git diff --outp notes.txt
      git fetch --upload-pack=./x origin
      git fetch origin +main:main
      git grep -O./x a
      git branch -D main
      git stash drop
      git switch --discard-changes main
      git commit -nm x
      git push
      git add .env
      git show HEAD:.env
      git -C /other commit -m x
      git log $X
      rg --pre ./x a
      rg a -g '.env*'
      sed -i s/a/b/ f
      sed -n '1e id' f
      sed 's/a/b/w out' f
      sort -ro out f
      uniq in out
      find . -delete
      find . -exec cat {} +
      tree -o out
      cat .env.local
      cat .en*
      cat < .env
      cat .e""nv
      cat $(echo .env)
      head ~/.ssh/id_rsa
      grep -r token ~
      grep -e a /var/log/auth.log
      grep -f/var/list a
      cat ../other/notes.md
      cat /repo/../etc/hosts
      cd && ls
      cd /tmp/x && npm test
      echo $GITHUB_TOKEN
      jq -n env
      npm test --script-shell=./x
      go test -exec ./x
      python -m pytest --basetemp=src
      make test deploy`),
  )("ask about %j", (line) => expect(verdictOf(bash(line))).toBe("ask"));

  it.each([
    [file("Read", "/repo/src/a.ts"), "allow"],
    [file("Read", "/repo/.env"), "ask"],
    [file("Read", "/etc/hosts"), "ask"],
    [file("Edit", "/repo/src/a.ts"), "ask"],
    [{ name: "read", arguments: { filePath: "/repo/key.pem" } }, "ask"],
    [{ name: "Grep", arguments: { pattern: "/x", glob: "*.ts" } }, "allow"],
    [{ name: "Grep", arguments: { pattern: "x", glob: ".env*" } }, "ask"],
    [{ name: "Glob", arguments: { pattern: "**/*" } }, "allow"],
    [{ name: "Glob", arguments: { pattern: "/home/**" } }, "ask"],
    [{ name: "exec_command", arguments: { cmd: "ls", workdir: "/repo/src" } }, "allow"],
    [{ name: "exec_command", arguments: { cmd: "ls", workdir: "/var" } }, "ask"],
  ])("give %j the verdict %s", (call, verdict) => expect(verdictOf(call)).toBe(verdict));
});

describe("offers", () => {
  const gap = (call, agent = []) => gapOf(call, examine({ agent }, call));
  const offered = (call, agent?) => {
    const found = gap(call, agent);
    return Object.fromEntries((found ? coveragesOf(found) : []).map((one) => [one.offer, one]));
  };
  const covers = (coverages, call, agent?) => {
    const found = gap(call, agent);
    return (
      found !== null &&
      covering(
        found,
        coverages.map((coverage) => ({ coverage })),
      ).length > 0
    );
  };

  it.each([
    ["npm test -- --run", "“npm test *”"],
    ["npm run build | tail -5", "“npm run build *” or “tail *”"],
    ["gh pr view 12", "“gh pr view *”"],
    ["make", "“make”"],
  ])("name the subcommand in %j", (line, label) => {
    expect(Object.keys(offered(bash(line)))).toEqual(["exact", "command"]);
    expect(labelOf(offered(bash(line)).command)).toBe(`Any command like ${label}`);
  });

  it.each(
    lines(`bash x.sh
      /usr/bin/python3.12 x.py
      npx cowsay
      sudo ls
      find .
      ls && rm x
      npm --version
      npm exec x
      pipenv run pytest
      nix run app
      yarn node x.js
      pnpm tsx x.ts
      bun x.ts
      yarn workspace web test
      gtimeout 5 ls
      dotenv npm test
      make 'a*'
      docker compose run app
      git reset --hard
      git push --force
      cat .env
      npm test > out
      A=1 npm test`),
  )("hold only the exact call for %j", (line) => expect(Object.keys(offered(bash(line)))).toEqual(["exact"]));

  it("are none where a rule matches, in doubt, or outside the sandbox", () => {
    for (const call of [
      bash("ls; git push"),
      bash("$X"),
      bash('ls "'),
      bash("ls", { dangerouslyDisableSandbox: true }),
    ])
      expect(offered(call, examples.policy)).toEqual({});
    expect(offered(bash('ls "'))).toEqual({});
  });

  it("cover the exact call, whatever a shell call's description", () => {
    const { exact } = offered(bash("rm x", { description: "a" }));
    expect(covers([exact], bash("rm x", { description: "b" }))).toBe(true);
    expect(covers([exact], bash("rm y"))).toBe(false);
    const issue = (description) => ({ name: "create_issue", arguments: { description } });
    expect(covers([offered(issue("a")).exact], issue("b"))).toBe(false);
  });

  it("cover each piece that the policy leaves, and no risky use of a program", () => {
    const remembered = ["make build", "cat a", "git push"].map((line) => offered(bash(line)).command);
    expect(covers(remembered, bash("make build -j4 | cat"))).toBe(true);
    expect(covers(remembered, bash("make build | head -5"), examples.policy)).toBe(true);
    expect(covers(remembered, bash("git push"), examples.policy)).toBe(false);
    for (const line of [
      "make deploy",
      "make build; ls",
      "make build > f",
      "cat .env",
      "git push -f",
      "cat $(ls)",
    ])
      expect(covers(remembered, bash(line)), line).toBe(false);
  });

  it.each(["target", "dest", "to"])("cover no move whose %s is outside the folder", (key) => {
    const move = (end) => ({ name: "move_file", arguments: { source: "/repo/a", [key]: end } });
    const { folder } = offered(move("/repo/b"));
    expect(covers([folder], move("/repo/c"))).toBe(true);
    for (const end of ["/srv/c", "../c", "/repo/.git/config"])
      expect(covers([folder], move(end)), end).toBe(false);
  });

  it("cover files under a folder, but no secret or setting there", () => {
    const { folder, tool } = offered(file("Edit", "/repo/a.ts"));
    expect(labelOf(folder)).toBe("Edit on any file under /repo");
    expect(covers([folder], file("Edit", "/repo/src/b.ts"))).toBe(true);
    for (const path of ["/repo/../b", "/repo2/b", "b.ts", "/repo/.env", "/repo/.git/hooks/pre-commit"])
      expect(covers([folder], file("Edit", path)), path).toBe(false);
    expect(covers([folder, tool], file("Write", "/repo/b.ts"))).toBe(false);
    expect(covers([tool], file("Edit", "b.ts"))).toBe(true);
    expect(Object.keys(offered(file("Edit", "/a.ts")))).toEqual(["exact", "tool"]);
    expect(Object.keys(offered({ name: "ssh", arguments: { host: "a", command: "ls" } }))).toEqual(["exact"]);
  });
});
