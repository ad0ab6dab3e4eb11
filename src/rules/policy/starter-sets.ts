import type { Condition, Risk, ToolPolicy, ToolRule } from "../../contract/tool-policy.ts";
import { canonicalJson } from "../json.ts";

const list = (patterns: string) => patterns.trim().split(/\s*,\s*/);

/** Each of git's subcommands, also as agents write it to pick a folder or to avoid the pager. */
const git = (subcommands: string) =>
  list(subcommands).flatMap((rest) => [`git ${rest}`, `git -C * ${rest}`, `git --no-pager ${rest}`]);

/** What stands around any command in a line: moving into a folder, and trimming the output. */
const GLUE = list("cd *, pwd, echo *, true, sleep *, head *, tail *, grep *, wc *");

export const STARTER_SETS = {
  read: {
    title: "Read the repository",
    description: "List, search and read files, and look at its history, pull requests and dependencies.",
    commands: [
      ...GLUE,
      ...list(`ls *, cat *, rg *, find *, tree *, stat *, file *, du *, diff *, sed *, sort *, uniq *, cut *,
        tr *, nl *, jq *, which *, basename *, dirname *, realpath *`),
      ...git("status *, diff *, log *, show *"),
      ...list(`git blame *, git grep *, git ls-files *, git rev-parse *, git merge-base *, git shortlog *,
        git describe *, git branch, git branch -a, git branch -r, git branch -v, git branch -vv,
        git branch --show-current, git remote, git stash list *`),
      ...list(`npm ls *, npm outdated *, docker compose ps *, gh pr view *, gh pr list *, gh pr diff *,
        gh pr checks *, gh run view *, gh run list *, gh issue view *, gh issue list *`),
    ],
  },
  test: {
    title: "Run its tests",
    description: "Tests, linters, formatters, type checks and builds. These run the repository's own code.",
    commands: [
      ...GLUE,
      ...["npm", "pnpm", "yarn", "bun"].flatMap((manager) =>
        list(
          "test *, run test *, run test:* *, run lint *, run format *, run typecheck *, run check *, run build *",
        ).map((rest) => `${manager} ${rest}`),
      ),
      ...list(`pnpm lint *, pnpm typecheck *, pnpm build *, yarn lint *, yarn typecheck *, yarn build *,
        npx vitest *, npx jest *, npx tsc, npx tsc --noEmit *, npx eslint *, npx prettier --check *,
        npx biome check *, node --test *, pytest *, python -m pytest *, python3 -m pytest *, uv run pytest *,
        ruff check *, mypy *, go test *, go vet *, go build *, cargo test *, cargo check *, cargo clippy *,
        cargo build *, make test, make check, make lint`),
    ],
  },
  git: {
    title: "Everyday Git",
    description: "Stage, commit, branch, stash and pull. Pushing and discarding work are still asked.",
    commands: [
      ...GLUE,
      // The way in which agents write a message of several lines: "$(cat <<'EOF' … EOF)".
      "cat",
      ...git("status *, diff *, log *, show *, add *, commit *"),
      ...list(
        "git branch *, git switch *, git checkout -b *, git restore --staged *, git stash *, git fetch *, git pull *",
      ),
    ],
  },
} satisfies Record<string, { title: string; description: string; commands: string[] }>;

export type StarterSet = keyof typeof STARTER_SETS;

const guard = (name: string, tool: string, value: Risk): ToolRule => ({
  name,
  tool,
  when: [{ path: tool === "@shell" ? "command" : "path", op: "risk", value }],
  verdict: "ask",
});

/** They come before what the sets allow, and no standing approval passes them. */
export const GUARDS = [
  guard("Commands that touch secrets", "@shell", "secrets"),
  guard("Risky options", "@shell", "options"),
  guard("Reading secrets", "@read", "secrets"),
  guard("Editing secrets", "@edit", "secrets"),
  guard("Editing settings that run code", "@edit", "settings"),
];

/**
 * The policy with these sets after its own rules, and no rule twice.
 * With a `folder`, they allow nothing that names a file outside it.
 */
export function withStarterSets(
  policy: ToolPolicy,
  sets: readonly StarterSet[],
  folder?: string,
): ToolPolicy {
  const within = (path: string): Condition[] => (folder ? [{ path, op: "within", value: folder }] : []);
  const rules = sets.flatMap((set): ToolRule[] => {
    const { title, commands } = STARTER_SETS[set];
    const when: Condition[] = [{ path: "command", op: "command", value: commands }, ...within("command")];
    const shell: ToolRule = { name: title, tool: "@shell", when, verdict: "allow" };
    const files: ToolRule = { name: "Read files", tool: "@read", when: within("path"), verdict: "allow" };
    return [...GUARDS, shell, ...(set === "read" ? [files] : [])];
  });
  const added = new Map(rules.map((rule) => [canonicalJson(rule), rule]));
  for (const rule of policy) added.delete(canonicalJson(rule));
  return [...policy, ...added.values()];
}
