import { anyOf, type Match, matchIf } from "./match.ts";
import { baseName, isOption, type Word } from "./words.ts";

/**
 * Options that make an everyday program write a file, run another program or discard work.
 * A single letter counts in a cluster too, and a long option under any abbreviation.
 */
const OPTIONS = new Map(
  Object.entries({
    cargo: "--config --manifest-path --target-dir -Z",
    date: "-s --set",
    fd: "-x -X --exec --exec-batch",
    file: "-C --compile",
    find: "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls",
    go: "-exec -toolexec -vettool -ldflags -gcflags -overlay -modfile -o",
    jest: "--outputFile --coverageDirectory",
    make: "--eval -E -f --file --makefile",
    npm: "--script-shell --node-options --prefix --userconfig --globalconfig --registry -g --global",
    pnpm: "--script-shell --node-options --dir --registry -g --global",
    pytest: "--basetemp --junitxml --junit-xml --pastebin --override-ini",
    rg: "--pre --hostname-bin -z --search-zip",
    sort: "-o --output --compress-program",
    tree: "-o -R",
    vitest: "--outputFile --coverage.reportsDirectory",
    yarn: "--cwd --registry",
    git: "--output --exec --upload-pack --receive-pack --ext-diff --force --force-with-lease",
    "git add": "-f -e --edit",
    "git branch": "-d -D -m -M -C -f --delete --move",
    "git checkout": "-f -B -p --ours --theirs --patch --pathspec-from-file",
    "git commit": "-n --no-verify --amend",
    "git fetch": "-f -u --update-head-ok --refmap",
    "git grep": "-O --open-files-in-pager --no-index --no-exclude-standard",
    "git merge": "-s --strategy --no-verify",
    "git pull": "-f -s --strategy",
    "git push": "-f -d --delete --mirror --prune --no-verify --repo",
    "git rebase": "-x -s --strategy",
    "git reset": "--hard --merge --keep",
    "git rm": "-f",
    "git switch": "-f -C --discard-changes --force-create",
    "git tag": "-d -f --delete",
  }).map(([program, options]) => [program, options.split(" ")]),
);

function isRisky({ text, kind }: Word, options: string[]): Match {
  // A word that starts with a known letter is no option, whatever follows.
  if (kind === "many" || (kind !== "plain" && !/^[\w./~]|^--[\w-]+=/.test(text))) return "maybe";
  if (!text.startsWith("-") || text === "--") return "no";
  const name = text.split("=", 1)[0] ?? "";
  const letters = /^-([a-zA-Z0-9]*)/.exec(text)?.[1] ?? "";
  return matchIf(
    options.some((option) => {
      if (option.length === 2) return letters.includes(option.charAt(1));
      return option.startsWith("--")
        ? name.length > 2 && option.startsWith(name)
        : name.replace(/^--/, "-") === option;
    }),
  );
}

const anyRisky = (words: Word[], ...programs: string[]): Match => {
  const options = programs.flatMap((program) => OPTIONS.get(program) ?? []);
  return options.length === 0 ? "no" : anyOf(words, (word) => isRisky(word, options));
};

function ofGit(words: Word[]): Match {
  let at = 0;
  for (let word = words[at]; word && isOption(word); word = words[++at]) {
    if (word.text === "-C") at++;
    else if (!/^(--no-pager|-P|--version|--no-optional-locks)$/.test(word.text)) return "yes";
  }
  const subcommand = words[at];
  if (words.slice(0, at + 1).some(({ kind }) => kind === "many") || subcommand?.kind === "one")
    return "maybe";
  const takesMessage = /^(commit|tag|merge|stash)$/.test(subcommand?.text ?? "");
  const all = words.slice(at + 1);
  const isMessage = (word: Word, index: number) =>
    takesMessage &&
    /^(plain|one)$/.test(word.kind) &&
    /^(-[a-z]*m|--message)$/.test(all[index - 1]?.text ?? "");
  const rest = all.filter((word, index) => !isMessage(word, index));
  const has = (pattern: RegExp) => rest.some(({ text }) => pattern.test(text));
  return discards(subcommand?.text ?? "", has) ? "yes" : anyRisky(rest, "git", `git ${subcommand?.text}`);
}

function discards(subcommand: string, has: (word: RegExp) => boolean): boolean {
  switch (subcommand) {
    case "checkout":
      return !has(/^-b$/) && has(/^--$|^[.:]|\/$|\*|\.[a-z]\w*$/i);
    case "restore":
      return !has(/^(--staged|-S)$/) || has(/^--w|^-[a-zA-Z]*W/);
    case "stash":
    case "reflog":
      return has(/^(drop|clear|expire|delete)$/);
    case "fetch":
    case "pull":
    case "push":
      // A refspec can overwrite or delete a branch, and an address can be anyone's.
      return has(/^\+|:/);
    case "config":
      return !has(/^(--get(-all|-regexp)?|--list|-l|get|list)$/);
    default:
      return /^(clean|filter-branch|update-ref|prune|credential)$/.test(subcommand);
  }
}

const ADDRESS = String.raw`(\d+|\$|/[^/\\[\n]*/)`;
const PRINTS = new RegExp(`^(${ADDRESS}(,(\\+?${ADDRESS}))?[pdq]|s/[^/\\\\[\\n]*/[^/\\\\\\n]*/[gip]*)$`);

/** A sed script can write files and run commands, so only those that plainly print pass. */
function ofSed(words: Word[]): Match {
  if (words.some(({ text }) => text.startsWith("-") && !/^-[nEr]+$/.test(text))) return "yes";
  const script = words.find((word) => !isOption(word));
  if (script?.kind !== "plain") return "maybe";
  if (!script.text.split(";").every((command) => PRINTS.test(command.trim()))) return "yes";
  return anyOf(words, (word) => isRisky(word, []));
}

/** Whether the command is an everyday one used in a way that is not. */
export function hasRiskyOptions(words: Word[]): Match {
  const program = baseName(words[0]?.text ?? "").toLowerCase();
  const rest = words.slice(1);
  if (program === "git") return ofGit(rest);
  if (program === "sed") return ofSed(rest);
  // Its second file is where it writes.
  if (program === "uniq") {
    if (rest.some(({ kind }) => kind === "many" || kind === "glob")) return "maybe";
    return matchIf(rest.filter((word) => !isOption(word)).length > 1);
  }
  if (/^python3?$/.test(program) && rest[0]?.text === "-m")
    return anyRisky(rest.slice(2), rest[1]?.text ?? "");
  if (program === "make" && rest.some(({ text }) => /^\w+=/.test(text))) return "yes";
  return anyRisky(rest, program);
}
