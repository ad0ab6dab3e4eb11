import type { Risk } from "../../contract/tool-policy.ts";
import { anyOf, type Match, matchIf } from "./match.ts";
import { staysWithin } from "./paths.ts";
import { baseName, isOption, plain, UNKNOWN, type Word } from "./words.ts";

const SECRET = new RegExp(
  [
    String.raw`(^|/)\.(env|envrc|dev\.vars)([.-](?!(example|sample|template|dist)$)[^/]*)?(/|$)`,
    String.raw`(^|/)\.(ssh|aws|azure|gnupg|kube|docker|password-store|holdpoint)(/|$)`,
    String.raw`(^|/)\.(netrc|npmrc|pypirc|pgpass|git-credentials|vault-token|\w+_history|claude\.json)$`,
    String.raw`(^|/)\.config(/?$|/(gh|gcloud|holdpoint)(/|$))|(^|/)\.codex/auth\.json$`,
    String.raw`(^|/)(id_(rsa|dsa|ecdsa|ed25519)|\.?(credentials|secrets?)(\.(json|ya?ml|toml|txt|ini))?)/?$`,
    String.raw`\.(env|pem|key|p12|pfx|jks|keystore|tfstate|tfvars|kdbx)$`,
    "^/etc/(g?shadow|sudoers)|^/proc/[^/]*/environ$|^/(var/)?run/secrets",
    // A whole home folder, or the root, holds all of these.
    "^(~[^/]*|/|/root|/etc|/(home|Users)(/[^/]+)?)/?$",
  ].join("|"),
  "i",
);

/** Files whose content something runs later, or that say what an agent may do. */
const SETTINGS =
  /(^|\/)(\.(git|husky|claude|codex|gemini|opencode|cursor|vscode|github\/workflows)(\/|$)|(\.(mcp\.json|gitconfig|(bash|zsh)rc|(bash_|z)?profile|zshenv)|opencode\.jsonc?)$)/i;

/** Endings of source files and documents: a pattern that ends in one names no secret. */
const SOURCE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|cc|cpp|h|hpp|cs|php|sh|sql|css|scss|html|vue|svelte|mdx?|rst|log|snap)$/;

export const fileWord = (path: string, isPattern = false): Word =>
  isPattern && /[*?[{]/.test(path) ? { text: path, kind: "glob" } : plain(path);

export function fileRisk(risk: Exclude<Risk, "options">, { text, kind }: Word): Match {
  if (kind === "one" || kind === "many") return "maybe";
  const path = text.replaceAll("\\", "/").replace(/\/(\.?\/)+/g, "/");
  if ((risk === "secrets" ? SECRET : SETTINGS).test(path)) return "yes";
  if (kind !== "glob" || risk !== "secrets") return "no";
  const ending = path.replace(/\.\{([\w,]+)\}$/, (_, endings: string) => `.${endings.replaceAll(",", " .")}`);
  return ending.split(" ").every((one) => SOURCE.test(one)) ? "no" : "maybe";
}

export function fileWithin(folder: string, { text, kind }: Word): Match {
  if (kind === "one" || kind === "many") return "maybe";
  // `.*` and `{..,a}` can give `..`.
  if (kind === "glob" && /(^|\/)\.[*?[.]|[{,](\.\.|[/~])/.test(text)) return "no";
  return matchIf(staysWithin(folder, text));
}

const NO_FILES = new Set("echo printf pwd true false sleep which basename dirname tr".split(" "));
const SEARCHERS = new Set(["grep", "egrep", "fgrep", "rg", "sed", "jq"]);
/** Options whose value is text or a count, and never a file to read. */
const TEXT_OPTIONS: Record<string, RegExp> = {
  git: /^(-[a-z]*m|--(message|grep|author|format|pretty|since|until))$/,
  grep: /^(-[ABCm]|--exclude(-dir)?)$/,
  rg: /^-[ABCmtT]$/,
  find: /^-(i?name|i?path|regex)$/,
  cut: /^-[dfc]$/,
};

/** The words of a command that may name a file. It errs towards too many. */
export function filesOf(words: Word[]): Word[] {
  const program = baseName(words[0]?.text ?? "");
  if (NO_FILES.has(program)) return [];
  // Git's other subcommands use -m without a value.
  const takesText = program !== "git" || words.some(({ text }) => /^(commit|tag|stash|merge)$/.test(text));
  const textOption = Object.hasOwn(TEXT_OPTIONS, program) ? TEXT_OPTIONS[program] : undefined;
  const isText = (option: string) => textOption?.test(option) && (takesText || option.startsWith("--"));
  const files: Word[] = [];
  // The first operand of a search is what it looks for, unless an option gives that.
  let awaitsPattern =
    SEARCHERS.has(program) && !words.some(({ text }) => /^-[a-zA-Z]*[ef]|^--(reg|fi|exp|fr)/.test(text));
  for (let at = 1; at < words.length; at++) {
    const word = words[at] ?? UNKNOWN;
    if (word.kind === "many") files.push(word);
    else if (isOption(word)) {
      const equals = word.text.indexOf("=");
      if (isText(equals < 0 ? word.text : word.text.slice(0, equals))) {
        if (equals < 0 && /^(plain|one)$/.test(words[at + 1]?.kind ?? "")) at++;
      } else {
        const value = equals < 0 ? word.text.replace(/^-+[\w-]*/, "") : word.text.slice(equals + 1);
        if (value) files.push(word.kind === "plain" ? fileWord(value, true) : { ...word, text: value });
      }
    } else if (awaitsPattern && word.kind !== "glob") awaitsPattern = false;
    else if (word.kind === "plain" && /^(-g|--(i?glob|include))$/.test(words[at - 1]?.text ?? "")) {
      if (!word.text.startsWith("!")) files.push(fileWord(word.text, true));
    } else files.push(word);
  }
  // With no folder `cd` goes home, and with `-` it goes back.
  if (program === "cd" && files.every(({ text }) => text === "-")) return [{ text: "~", kind: "tilde" }];
  // Git reads a file of any commit as REVISION:PATH.
  const inCommits = program === "git" ? files.filter(({ text }) => text.includes(":")) : [];
  return [
    ...files,
    ...inCommits.map((word) => ({ ...word, text: word.text.slice(word.text.indexOf(":") + 1) })),
  ];
}

const NAMES_ONLY = new Set("ls find tree stat du wc test [ realpath mkdir touch".split(" "));

export function readsSecrets(words: Word[]): Match {
  const program = baseName(words[0]?.text ?? "");
  const rest = words.slice(1);
  if (program === "printenv" || (/^(env|set|export|declare)$/.test(program) && rest.every(isOption)))
    return matchIf(program !== "set" || rest.length === 0);
  if (program === "jq" && rest.some(({ text }) => /\$ENV|(?<![.\w])env\b/.test(text))) return "yes";
  if (program === "echo" || program === "printf")
    return rest.some(({ text, kind }) => kind !== "plain" && /\$\{?[A-Za-z_]/.test(text)) ? "maybe" : "no";
  return NAMES_ONLY.has(program) ? "no" : anyOf(filesOf(words), (file) => fileRisk("secrets", file));
}
