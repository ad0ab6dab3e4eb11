import { type Command, InvalidArgumentError, Option } from "commander";
import { limits } from "../../contract/limits.ts";
import { examples, jsonOption, wholeNumberUpTo } from "../flags.ts";

const SETS = ["read", "test", "git"] as const;
type SetName = (typeof SETS)[number];

/** Starter sets' names, apart by commas or given one by one. */
export function starterSets(text: string, earlier: SetName[] = []): SetName[] {
  const sets = text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((name) => SETS.find((set) => set === name));
  if (sets.length === 0 || sets.includes(undefined))
    throw new InvalidArgumentError(`Choose from ${SETS.join(", ")}.`);
  return [...new Set([...earlier, ...sets.filter((set) => set !== undefined)])];
}

const load = () => import("../policy/policy.ts");

export function registerPolicy(program: Command): void {
  const policy = program
    .command("policy")
    .description("show, change or try the rules for which tool calls need a person")
    .addHelpText(
      "after",
      examples(
        "holdpoint policy --agent builder",
        "holdpoint policy add read test git --folder .",
        'holdpoint policy try "git status && git push"',
        "holdpoint policy --json > policy.json; holdpoint policy set policy.json",
      ),
    );
  const command = (name: string, description: string) =>
    policy
      .command(name, { isDefault: name === "show" })
      .description(description)
      .option(
        "--agent <agent>",
        `by name or id (default: ${name === "stats" ? "all" : "the key's agent, or the only one"})`,
      )
      .addOption(new Option("--workspace", "every agent, in place of one").conflicts("agent"))
      .addOption(jsonOption());
  const changing = (name: string, description: string) =>
    command(name, description)
      .option("--dry-run", "show the replay of the last week's approvals, and save nothing")
      .option("--yes", "save without asking, even if a call that a person rejected would be allowed");

  command("show", "list the rules").action(async (flags) => (await load()).show(flags));
  changing("set", "replace the rules; this needs a token with the admin scope")
    .argument("<file>", "a JSON list of rules, or - for standard input")
    .action(async (file, flags) => (await load()).set(file, flags));
  changing("add", "add starter sets; this needs a token with the admin scope")
    .argument("<sets...>", SETS.join(", "), starterSets)
    .option("--folder <folder>", "allow nothing that names a file outside it")
    .action(async (sets, flags) => (await load()).add(sets, flags));
  command("try", "show the rule that decides each piece of a call; nothing is run")
    .argument("<call>", "a command line, or with --tool the arguments as JSON or name=value")
    .option("--tool <name>", "the tool that is called", "Bash")
    .option("--file <file>", "try these rules in place of the saved ones")
    .action(async (call, flags) => (await load()).tryCall(call, flags));
  command("stats", "count calls by day, and list those most often approved")
    .option("--days <n>", "how many days back (default: 14)", wholeNumberUpTo(limits.statisticsDays, 1))
    .action(async (flags) => (await load()).stats(flags));
}
