import { baseName, isOption, plain, UNKNOWN, type Word } from "./words.ts";

/** What a wrapper runs: a command's words, a script, or the script on its standard input. */
export type Wrapped = { words: Word[] } | { script: string } | "input";

interface Wrapper {
  /** The letters of its options that take a value. */
  valued?: string;
  /** How many words stand between its options and the command. */
  operands?: number;
  /** It joins the command's words, and gives them to a shell. */
  joins?: boolean;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    bunx: { valued: "p" },
    busybox: {},
    caffeinate: { valued: "tw" },
    chronic: {},
    chroot: { operands: 1 },
    command: {},
    corepack: {},
    "cross-env": {},
    doas: { valued: "uC" },
    env: { valued: "uCPa" },
    eval: { joins: true },
    exec: { valued: "a" },
    flock: { valued: "wE", operands: 1 },
    gosu: { operands: 1 },
    gtimeout: { valued: "sk", operands: 1 },
    ionice: { valued: "cnp" },
    nice: { valued: "n" },
    nohup: {},
    npx: { valued: "p" },
    parallel: { valued: "jnNIL" },
    pkexec: {},
    pnpx: {},
    setsid: {},
    ssh: { valued: "BbcDEeFIiJLlmOoPpQRSWw", operands: 1, joins: true },
    stdbuf: { valued: "ioe" },
    strace: { valued: "eopsuEIabOPSX" },
    sudo: { valued: "ughpCDRTUrt" },
    taskset: { operands: 1 },
    time: { valued: "fo" },
    timeout: { valued: "sk", operands: 1 },
    unbuffer: {},
    unshare: {},
    uvx: { valued: "pw" },
    watch: { valued: "nq", joins: true },
    xargs: { valued: "adEILnPsJRS" },
    "xvfb-run": { valued: "efnpsw" },
  }),
);

/** Programs that are wrappers under one subcommand, such as `uv run`. */
const RUNNER =
  /^((uv|poetry|pipenv|pdm|hatch|rye|conda) run|(npm|pnpm|yarn|bundle) exec|(pnpm|yarn) dlx|(npm|bun) x)$/;

const SHELLS = new Set(["sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su", "runuser"]);
const FIND_ACTIONS = new Set(["-exec", "-execdir", "-ok", "-okdir"]);
const TAKES_NO_VALUE = /^--(yes|no-|preserve-|foreground|null|ignore-env|frozen|locked|all-|quiet)/;
const ANYTHING: Wrapped[] = [{ words: [UNKNOWN] }];

export function isWrapper(program: string): boolean {
  return WRAPPERS.has(program) || SHELLS.has(program) || ["find", "trap", "source", "."].includes(program);
}

/** The commands that this one runs in its turn. Where they cannot be told, they are unknown words. */
export function unwrap(words: Word[]): Wrapped[] {
  const program = baseName(words[0]?.text ?? "").toLowerCase();
  if (RUNNER.test(`${program} ${words[1]?.text}`)) return ofWrapper("npx", { valued: "pnw" }, words.slice(2));
  if (!isWrapper(program)) return [];
  const rest = words.slice(1);
  if (SHELLS.has(program)) return ofShell(rest);
  if (program === "find") return ofFind(rest);
  if (program === "trap") return script(rest.filter((word) => !isOption(word)).slice(0, 1));
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return rest.length > 0 ? [{ words: rest }] : [];
  return ofWrapper(program, wrapper, rest);
}

function ofWrapper(program: string, wrapper: Wrapper, rest: Word[]): Wrapped[] {
  const start = commandStart(program, wrapper, rest);
  if (start === null) return ANYTHING;
  const command = rest.slice(start);
  if (command.length === 0) return program === "sudo" || program === "ssh" ? ["input"] : [];
  if (program === "flock" && command[0]?.text === "-c") return script(command.slice(1));
  if (program === "xargs" || program === "parallel")
    return [{ words: withInput(rest.slice(0, start), command) }];
  return wrapper.joins ? script(command) : [{ words: command }];
}

/** Null if an option or an expansion leaves it unclear. */
function commandStart(program: string, { valued = "", operands = 0 }: Wrapper, words: Word[]): number | null {
  let left = operands;
  let optionsEnded = false;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? UNKNOWN;
    const { text } = word;
    if (word.kind === "many" || word.kind === "glob") return null;
    if (text === "--" && !optionsEnded) optionsEnded = true;
    else if (text.startsWith("-") && !optionsEnded && !(program === "flock" && text === "-c")) {
      if (word.kind !== "plain" || /^--(split|call)/.test(text)) return null;
      if (text.startsWith("--")) {
        // The next word may be this option's value.
        if (!text.includes("=") && !TAKES_NO_VALUE.test(text)) return null;
        continue;
      }
      if ((program === "env" && text.includes("S")) || (program === "npx" && text.includes("c"))) return null;
      const first = [...text].findIndex((letter) => valued.includes(letter));
      if (first === text.length - 1 && words[++at]?.kind === "many") return null;
    } else if (left > 0) left--;
    else if (!(/^(env|cross-env|sudo)$/.test(program) && /^\w+=/.test(text))) return at;
  }
  return words.length;
}

/** Joined words are parsed a second time, which is too slow for the longest commands. */
const MAX_JOINED = 1000;

function script(words: Word[]): Wrapped[] {
  if (words.length > MAX_JOINED) return ANYTHING;
  if (words.some(({ kind }) => kind !== "plain" && kind !== "tilde")) return ANYTHING;
  return [{ script: words.map(({ text }) => text).join(" ") }];
}

function ofShell(words: Word[]): Wrapped[] {
  const flag = words.findIndex(({ text }) => /^-[a-zA-Z]*c[a-zA-Z]*$|^--command$/.test(text));
  const operand = words.findIndex(
    (word, at) =>
      at > flag && !/^[-+]/.test(word.text) && !/^[-+][a-z]*[oO]$/.test(words[at - 1]?.text ?? ""),
  );
  if (words.slice(0, Math.max(operand, 0)).some(({ kind }) => kind !== "plain")) return ANYTHING;
  if (operand < 0 || (flag < 0 && words.some(({ text }) => /^-[a-z]*s[a-z]*$/.test(text)))) return ["input"];
  return flag < 0 ? [{ words: words.slice(operand) }] : script(words.slice(operand, operand + 1));
}

function ofFind(words: Word[]): Wrapped[] {
  const commands: Word[][] = [];
  let command: Word[] | null = null;
  for (const word of words) {
    if (word.kind === "many") return ANYTHING;
    if (command && (word.text === ";" || word.text === "+")) command = null;
    else if (command) command.push(filledIn(word, "{}"));
    else if (FIND_ACTIONS.has(word.text)) {
      command = [];
      commands.push(command);
    }
  }
  return commands.map((found) => ({ words: found }));
}

/** xargs adds what it reads to the command, or puts it in place of a marker. */
function withInput(options: Word[], command: Word[]): Word[] {
  const at = options.findIndex(({ text }) => /^-[a-z0]*[IJ]/.test(text));
  const marker = options[at]?.text.replace(/^-[a-z0]*[IJ]/, "") || (at < 0 ? "{}" : options[at + 1]?.text);
  return [...command.map((word) => filledIn(word, marker ?? "{}")), UNKNOWN];
}

const filledIn = (word: Word, marker: string): Word =>
  word.text.includes(marker) ? { ...plain(word.text), kind: "many" } : word;
