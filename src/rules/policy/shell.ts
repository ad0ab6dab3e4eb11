import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { limits } from "../../contract/limits.ts";
import { byteLength, type Json } from "../../contract/values.ts";
import { isStandardShell } from "./tools.ts";
import { isSimple, plain, readWord, UNKNOWN, type Word } from "./words.ts";
import { unwrap } from "./wrappers.ts";

/** One simple command of a command line. */
export interface Piece {
  text: string;
  words: Word[];
  /** The files that it reads by redirection. */
  inputs: Word[];
  /** The commands that it runs in its turn, as `sudo` and `sh -c` do. */
  wrapped: Word[][];
  /** Why no `command` rule may allow it. */
  unallowable: string | null;
  /** Why nobody can tell what it runs. */
  doubt: string | null;
}

const WRITES = "It writes to a file by redirection.";
const SETS = "It sets a variable.";
const EVALUATES = "It evaluates text that may hold a command.";

const SETTERS = new Set(
  "export declare typeset local readonly unset let read readarray mapfile getopts".split(" "),
);
const NUMERIC_TESTS = new Set(["-eq", "-ne", "-lt", "-le", "-gt", "-ge"]);
const NESTED = new Set(
  "Script Subshell BraceGroup If For ArithmeticFor Select While Case Function ParameterExpansion".split(" "),
);

class Unreadable extends Error {}

const piece = (text: string, fields: Partial<Piece>): Piece => ({
  text,
  words: [],
  inputs: [],
  wrapped: [],
  unallowable: fields.doubt ?? null,
  doubt: null,
  ...fields,
});

const unknownPiece = (text: string, doubt: string) => piece(text, { words: [UNKNOWN], doubt });

/**
 * Every simple command that a command line or a list of arguments may run: never none.
 * One that cannot be read is a single piece, in doubt.
 */
export function readCommand(value: Json): Piece[] {
  const argv = Array.isArray(value) && value.every((word) => typeof word === "string") ? value : null;
  const text = argv?.join(" ") ?? value;
  if (typeof text !== "string") return [unknownPiece(JSON.stringify(value), "It is not a command.")];
  try {
    if (text.length > limits.commandBytes || byteLength(text) > limits.commandBytes)
      throw new Unreadable(`It is longer than ${limits.commandBytes / 1024} KiB.`);
    if (text.includes("\0")) throw new Unreadable("It holds a NUL character.");
    const reader = new Reader();
    const pieces = argv ? reader.argv(argv) : reader.script(text, 0);
    return pieces.length > 0 ? pieces : [unknownPiece(text, "It holds no command.")];
  } catch (error) {
    // A RangeError is the stack running out, in an expression of thousands of terms.
    if (error instanceof RangeError) return [unknownPiece(text, "It is nested too deeply.")];
    if (error instanceof Unreadable) return [unknownPiece(text, error.message)];
    throw error;
  }
}

interface Place {
  source: string;
  depth: number;
  /** What the compound commands around it read by redirection. */
  inputs: Word[];
  found: Piece[];
}

/** Reads one call's command, and holds it and the scripts inside it to the limits together. */
class Reader {
  #pieces = 0;
  /** How much more of what wrappers run is read. Each wrapper repeats the words of the next. */
  #wrappedChars = limits.commandBytes + 1;
  /** How much more is read inside substitutions. The parser scans their text again at each level. */
  #substitutedChars = 2 * limits.commandBytes;

  script(source: string, depth: number): Piece[] {
    if (bracketDepth(source) > MAX_BRACKETS) throw new Unreadable("It is nested too deeply.");
    const found: Piece[] = [];
    this.#visit(parse(source), { source, depth: depth - 1, inputs: [], found });
    return found;
  }

  argv(argv: string[]): Piece[] {
    const [program = "", flag = "", script = ""] = argv;
    // This is how Codex sends a command line.
    if (argv.length === 3 && isStandardShell(program) && /^-l?c$/.test(flag)) return this.script(script, 0);
    const words = argv.map(plain);
    return argv.length > 0 ? [piece(argv.join(" "), { words, wrapped: this.#wrapped(words, null, 0) })] : [];
  }

  #add(found: Piece, place: Place): void {
    if (++this.#pieces > limits.commandPieces)
      throw new Unreadable(`It has more than ${limits.commandPieces} pieces.`);
    place.found.push(found);
  }

  #visit(node: SyntaxNode, outer: Place): void {
    if (node.type === "Word" && isSimple(node)) return;
    if (node.type === "CommandExpansion" || node.type === "ProcessSubstitution") {
      this.#substitutedChars -= node.text.length;
      if (this.#substitutedChars < 0) throw new Unreadable("It is nested too deeply for its length.");
    }
    let place = NESTED.has(node.type) ? { ...outer, depth: deeper(outer.depth) } : outer;
    const text = () => place.source.slice(node.pos, node.end);
    if (node.type === "Script") {
      if (node.errors?.length) throw new Unreadable("It does not parse.");
      place.source = node.source ?? place.source;
    } else if (node.type === "Command") this.#add(this.#simple(node, text(), place), place);
    else if (node.type === "Redirected") {
      const { inputs, unallowable } = readRedirects(node.redirects);
      if (unallowable) this.#add(piece(text(), { unallowable }), place);
      place = { ...place, inputs: [...place.inputs, ...inputs] };
    } else if (isUnparsed(node)) throw new Unreadable("It does not parse.");
    else if (node.type === "ArithmeticExpansion" && /^\$\(\([\d\s+*/%()-]*\)\)$/.test(node.text)) return;
    else if (evaluates(node)) this.#add(unknownPiece(text(), EVALUATES), place);
    else if (setsVariable(node)) this.#add(piece(text(), { unallowable: SETS }), place);
    else if (node.type === "Function")
      this.#add(piece(text(), { unallowable: "It defines a function." }), place);
    forEachChild(node, (child) => this.#visit(child, place));
  }

  #simple(command: Command, text: string, place: Place): Piece {
    const given = command.name ? [command.name, ...command.args] : [];
    const words = given.map((word): Word => (word.type === "Word" ? readWord(word) : { ...UNKNOWN }));
    const { inputs, unallowable } = readRedirects(command.redirects);
    const [program, first] = words;
    const sets =
      command.prefix.some(({ type }) => type === "Assignment") ||
      SETTERS.has(program?.text ?? "") ||
      (program?.text === "printf" && first !== undefined && mayStartWith(first, "-v"));
    const tests = program?.text === "test" || program?.text === "[";
    let doubt: string | null = null;
    if (program && program.kind !== "plain" && program.kind !== "tilde")
      doubt = "Its program is not known yet.";
    // `test -v` evaluates an array's index, and an unquoted expansion can supply both words.
    else if (tests && words.some(({ text, kind }) => text === "-v" || kind === "many")) doubt = EVALUATES;
    return piece(text, {
      words,
      inputs: [...place.inputs, ...inputs],
      wrapped: doubt ? [[UNKNOWN]] : this.#wrapped(words, standardInput(command.redirects), place.depth),
      unallowable: unallowable ?? (sets ? SETS : doubt === EVALUATES ? doubt : null),
      doubt,
    });
  }

  #wrapped(words: Word[], input: string | null, depth: number): Word[][] {
    return unwrap(words).flatMap((inner) => {
      this.#wrappedChars -= words.reduce((sum, { text }) => sum + text.length + 1, input?.length ?? 0);
      if (this.#wrappedChars < 0) return [[UNKNOWN]];
      const level = deeper(depth);
      if (inner !== "input" && "words" in inner) {
        this.#add(piece("", {}), { source: "", depth, inputs: [], found: [] });
        return [inner.words, ...this.#wrapped(inner.words, input, level)];
      }
      const script = inner === "input" ? input : inner.script;
      if (script === null) return [[UNKNOWN]];
      return this.script(script, level).flatMap((found) => [found.words, ...found.wrapped]);
    });
  }
}

/** Well past the limit on nesting, since this count knows nothing of quotes. */
const MAX_BRACKETS = 3 * limits.commandNesting;

/** The parser reads the rest of the text again for each open bracket, so the deepest never reach it. */
function bracketDepth(source: string): number {
  let depth = 0;
  let deepest = 0;
  for (const bracket of source.match(/[(){}[\]]/g) ?? []) {
    depth = "({[".includes(bracket) ? depth + 1 : Math.max(0, depth - 1);
    deepest = Math.max(deepest, depth);
  }
  return deepest;
}

function deeper(depth: number): number {
  if (depth >= limits.commandNesting) throw new Unreadable("It is nested too deeply.");
  return depth + 1;
}

const mayStartWith = ({ text, kind }: Word, start: string) =>
  text.startsWith(start) || (kind !== "plain" && !/^[\w%]/.test(text));

function isUnparsed(node: SyntaxNode): boolean {
  if (node.type === "HereDoc") return node.closing === undefined;
  const isSubstitution = node.type === "CommandExpansion" || node.type === "ProcessSubstitution";
  return isSubstitution && node.script === undefined;
}

/** Arithmetic reads a variable's text as an expression, and runs any `$(…)` in an index there. */
function evaluates(node: SyntaxNode): boolean {
  switch (node.type) {
    case "ArithmeticExpansion":
    case "ArithmeticCommand":
    case "ArithmeticFor":
    // zsh reads a glob's parentheses as qualifiers, and one of those runs a command.
    case "ExtendedGlob":
      return true;
    case "Assignment":
      return node.index !== undefined;
    case "ParameterExpansion":
      return (
        node.prefix === "!" ||
        !/^[\d@*]*$/.test(node.index?.text ?? "") ||
        ["Slice", "Transform", "Unknown"].includes(node.operation?.type ?? "") ||
        // Whether quotes inside the braces hide a substitution depends on the quotes around them.
        (node.text.includes("'") && /\$\(|`/.test(node.text))
      );
    case "TestUnary":
      return node.operator === "-v";
    case "TestBinary":
      return NUMERIC_TESTS.has(node.operator) && !/^\d+$/.test(node.left.text + node.right.text);
    default:
      return false;
  }
}

function setsVariable(node: SyntaxNode): boolean {
  if (node.type === "Default") return node.operator.endsWith("=");
  return node.type === "For" || node.type === "Select" || node.type === "Coproc";
}

function readRedirects(redirects: readonly Redirection[]): Pick<Piece, "inputs" | "unallowable"> {
  const inputs: Word[] = [];
  let unallowable: string | null = null;
  for (const redirect of redirects) {
    if (redirect.descriptor?.type === "FileDescriptorVariable") unallowable = SETS;
    if (redirect.type !== "Redirect") continue;
    const target = redirect.target ? readWord(redirect.target) : UNKNOWN;
    const known = target.kind === "plain" || target.kind === "tilde" ? target.text : null;
    if (known === "/dev/null" || (redirect.operator.endsWith("&") && /^(\d+-?|-)$/.test(known ?? "")))
      continue;
    if (redirect.operator !== "<") unallowable = WRITES;
    // Bash opens a connection for /dev/tcp/HOST/PORT.
    else if (known === null || /^\/dev\/(tcp|udp)\//.test(known))
      unallowable ??= "It may read from the network.";
    else inputs.push(target);
  }
  return { inputs, unallowable };
}

/** The text of a here-document or here-string, if that is the command's input and holds no expansion. */
function standardInput(redirects: readonly Redirection[]): string | null {
  const last = redirects.findLast(({ operator, descriptor }) => operator.startsWith("<") && !descriptor);
  if (last?.type === "HereDoc")
    return last.delimiter?.quoted || !/[$`\\]/.test(last.body.text) ? last.body.text : null;
  const word = last?.type === "HereString" && last.target ? readWord(last.target) : null;
  return word?.kind === "plain" ? word.text : null;
}
