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
    chroot: { operands: 1 },
    command: {},
    doas: { valued: "uC" },
    env: { valued: "uCPa" },
    eval: { joins: true },
    exec: { valued: "a" },
    flock: { valued: "wE", operands: 1 },
    ionice: { valued: "cnp" },
    nice: { valued: "n" },
    nohup: {},
    npx: { valued: "p" },
    parallel: { valued: "jnNIL" },
    setsid: {},
    ssh: { valued: "BbcDEeFIiJLlmOoPpQRSWw", operands: 1, joins: true },
    stdbuf: { valued: "ioe" },
    strace: { valued: "eopsuEIabOPSX" },
    sudo: { valued: "ughpCDRTUrt" },
    taskset: { operands: 1 },
    time: { valued: "fo" },
    timeout: { valued: "sk", operands: 1 },
    unshare: {},
    watch: { valued: "nq", joins: true },
    xargs: { valued: "adEILnPsJRS" },
  }),
);

const SHELLS = new Set(["sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su", "runuser"]);
const FIND_ACTIONS = new Set(["-exec", "-execdir", "-ok", "-okdir"]);
const ANYTHING: Wrapped[] = [{ words: [UNKNOWN] }];

export function isWrapper(program: string): boolean {
  return WRAPPERS.has(program) || SHELLS.has(program) || ["find", "trap", "source", "."].includes(program);
}

/** The commands that this one runs in its turn. Where they cannot be told, they are unknown words. */
export function unwrap(words: Word[]): Wrapped[] {
  const program = baseName(words[0]?.text ?? "").toLowerCase();
  if (!isWrapper(program)) return [];
  const rest = words.slice(1);
  if (SHELLS.has(program)) return ofShell(rest);
  if (program === "find") return ofFind(rest);
  if (program === "trap") return script(rest.filter((word) => !isOption(word)).slice(0, 1));
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return rest.length > 0 ? [{ words: rest }] : [];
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
        if (!text.includes("=") && !/^--(yes|no-|preserve-|foreground|null|ignore-env)/.test(text))
          return null;
        continue;
      }
      if ((program === "env" && text.includes("S")) || (program === "npx" && text.includes("c"))) return null;
      const first = [...text].findIndex((letter) => valued.includes(letter));
      if (first === text.length - 1 && words[++at]?.kind === "many") return null;
    } else if (left > 0) left--;
    else if (!((program === "env" || program === "sudo") && /^\w+=/.test(text))) return at;
  }
  return words.length;
}

function script(words: Word[]): Wrapped[] {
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
