import type { ToolCall } from "../../contract/ask-request.ts";
import type { Condition, Risk, ToolRule } from "../../contract/tool-policy.ts";
import type { Json } from "../../contract/values.ts";
import { isObject } from "../is-object.ts";
import { canonicalJson } from "../json.ts";
import { type CommandPattern, matchPlainly, matchThrough, readPattern } from "./command-pattern.ts";
import { fileRisk, filesOf, fileWithin, fileWord } from "./files.ts";
import { allOf, anyOf, Budget, fits, type Match, matchIf, STEP, wildcard } from "./match.ts";
import { isUnder, resolvePath } from "./paths.ts";
import { isTooLongToScan, pieceRisk } from "./risks.ts";
import { type Piece, readCommand } from "./shell.ts";
import {
  argumentsOf,
  changesShell,
  commandKeys,
  filePatterns,
  groupOf,
  isToolGroup,
  pathArguments,
  type ToolGroup,
  WORKING_FOLDER_KEYS,
} from "./tools.ts";
import { UNKNOWN, type Word } from "./words.ts";

/** An argument that is there, inside something that is neither an object nor a list. */
const UNREACHABLE = Symbol("unreachable");

/** What reading a file's name costs, beyond its length, in the budget's units. */
const FILE_WORK = 100;

function memo<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

/** A rule that 0.1.0 could store has no `when`, so there `@shell` is a tool's own name. */
export const groupIn = (rule: ToolRule): ToolGroup | null =>
  rule.when !== undefined && isToolGroup(rule.tool) ? rule.tool : null;

/** One call, as rules look at it. Each argument is read at most once, however many rules do. */
export class CallFacts {
  readonly budget = new Budget();
  readonly call: ToolCall;
  readonly group: ToolGroup | null;

  constructor(call: ToolCall) {
    this.call = call;
    this.group = groupOf(call.name);
  }

  readonly #valueAt = memo((path: string): Json | undefined | typeof UNREACHABLE => {
    let value: Json | undefined = argumentsOf(this.call);
    for (const key of path.split(".")) {
      if (value === undefined || value === null) return undefined;
      if (isObject(value)) value = Object.hasOwn(value, key) ? value[key] : undefined;
      else if (Array.isArray(value) && /^\d+$/.test(key)) value = value[Number(key)];
      else return UNREACHABLE;
    }
    return value;
  });

  readonly #canonical = memo<Json, string>(canonicalJson);
  readonly #resolved = memo(resolvePath);
  readonly #patterns = memo((value: string | string[]): CommandPattern[] =>
    [value].flat().flatMap((pattern) => readPattern(pattern) ?? []),
  );
  readonly #risks = memo((piece: Piece) => memo((risk: Risk) => pieceRisk(risk, piece)));
  readonly #filesOf = memo((piece: Piece): Word[] => {
    if (piece.doubt || isTooLongToScan(piece)) return [UNKNOWN];
    const given = argumentsOf(this.call);
    const folders = WORKING_FOLDER_KEYS.flatMap((key) => given[key] ?? []).map((one) => asFile(one));
    const named = [piece.words, ...piece.wrapped].flatMap(filesOf);
    return [...folders, ...piece.inputs, ...named];
  });

  /** The pieces of the command at this path: none if the argument is missing. */
  readonly piecesAt = memo((path: string): Piece[] => {
    const value = this.#valueAt(path);
    if (value === undefined) return [];
    const pieces = readCommand(value === UNREACHABLE ? null : value);
    const changed = changesShell(this.call);
    return changed ? pieces.map((piece) => ({ ...piece, unallowable: changed })) : pieces;
  });

  /** Whether the rule is for this tool, and its `arguments` are these. */
  concerns(rule: ToolRule): boolean {
    const group = groupIn(rule);
    if (!(group ? group === this.group : fits(wildcard(rule.tool), this.call.name))) return false;
    const given = argumentsOf(this.call);
    return Object.entries(rule.arguments ?? {}).every(
      ([key, value]) =>
        Object.hasOwn(given, key) && this.#canonical(given[key] ?? null) === canonicalJson(value),
    );
  }

  /** The arguments in which a condition looks at a command piece by piece, or null if it looks at a value. */
  commandPaths(rule: ToolRule, { op, path }: Condition): string[] | null {
    if (op !== "command" && op !== "risk" && op !== "within") return null;
    if (groupIn(rule) === "@shell" && path === "command") return commandKeys(this.call);
    const isCommand =
      path === "command" ||
      path === "cmd" ||
      rule.when?.some((one) => one.op === "command" && one.path === path);
    return isCommand ? [path] : null;
  }

  holdsForPiece(rule: ToolRule, condition: Condition, piece: Piece): Match {
    const { budget } = this;
    if (!budget.spend(STEP)) return "maybe";
    if (condition.op === "risk") return this.#risks(piece)(condition.value);
    if (condition.op === "within") return this.#within(condition.value, this.#filesOf(piece));
    if (condition.op !== "command") return "no";
    const match = rule.verdict === "allow" ? matchPlainly : matchThrough;
    let result: Match = "no";
    for (const pattern of this.#patterns(condition.value)) {
      const found = budget.spend(STEP * (1 + piece.wrapped.length)) ? match(pattern, piece, budget) : "maybe";
      if (found === "yes" || budget.spent) return found;
      if (found === "maybe") result = found;
    }
    return result;
  }

  holdsForCall(rule: ToolRule, condition: Condition): Match {
    if (this.budget.spent) return "maybe";
    if (groupIn(rule) && groupIn(rule) !== "@shell" && condition.path === "path")
      return this.#holdsForFiles(rule, condition);
    const value = this.#valueAt(condition.path);
    if (value === undefined) return "no";
    return value === UNREACHABLE ? "maybe" : this.#holds(condition, value);
  }

  /** For `@read` and `@edit`, `path` is every file that the call names, under whatever argument. */
  #holdsForFiles(rule: ToolRule, condition: Condition): Match {
    const { paths, patterns } = this.#namedFiles(this.call);
    const files = [...paths.map((path) => asFile(path)), ...patterns];
    if (condition.op === "within") return this.#within(condition.value, files);
    // Listing the names that fit a pattern reads no file.
    if (condition.op === "risk" && /^glob$/i.test(this.call.name)) return "no";
    if (condition.op === "risk") return this.#risk(condition.value, files);
    if (paths.length === 0) return "no";
    return (rule.verdict === "allow" ? allOf : anyOf)(paths, (path) => this.#holds(condition, path));
  }

  readonly #namedFiles = memo((call: ToolCall) => {
    const paths = pathArguments(call).map(([, value]) => value);
    const patterns = filePatterns(call).map((pattern) => asFile(pattern, true));
    return paths.length + patterns.length > MAX_FILES ? { paths: [null], patterns: [] } : { paths, patterns };
  });

  #holds(condition: Condition, value: Json): Match {
    switch (condition.op) {
      case "eq":
        return this.#equals(condition.value, value);
      case "in":
        return anyOf(condition.value, (one) => this.#equals(one, value));
      case "glob":
        return typeof value === "string" ? this.budget.fits(wildcard(condition.value), value) : "maybe";
      case "under": {
        const [folder, path] = [condition.value, value].map((one) =>
          typeof one === "string" ? this.#resolved(one) : null,
        );
        return typeof folder === "string" && typeof path === "string" && this.budget.spend(FILE_WORK)
          ? isUnder(folder, path)
          : "maybe";
      }
      case "within":
        return this.#within(condition.value, [asFile(value)]);
      case "risk":
        return this.#risk(condition.value, [asFile(value)]);
      case "command":
        return "maybe";
      default:
        return typeof value === "number" ? matchIf(COMPARE[condition.op](value, condition.value)) : "maybe";
    }
  }

  /** A tool may well read "5" as 5, or "true" as true, so those are in doubt. */
  #equals(wanted: Json, value: Json): Match {
    if (!this.budget.spend(STEP)) return "maybe";
    if (typeof wanted === "object" || typeof value === "object")
      return matchIf(this.#canonical(wanted) === this.#canonical(value));
    return wanted === value ? "yes" : String(wanted) === String(value) ? "maybe" : "no";
  }

  #affords = (file: Word) => this.budget.spend(FILE_WORK + file.text.length * STEP);

  #within(folder: string, files: Word[]): Match {
    const resolved = this.#resolved(folder);
    if (resolved === null || !files.every(this.#affords)) return "maybe";
    return allOf(files, (file) => fileWithin(resolved, file));
  }

  #risk(risk: Risk, files: Word[]): Match {
    if (risk === "options") return "no";
    return files.every(this.#affords) ? anyOf(files, (file) => fileRisk(risk, file)) : "maybe";
  }
}

const MAX_FILES = 100;

const COMPARE = {
  lt: (a: number, b: number) => a < b,
  lte: (a: number, b: number) => a <= b,
  gt: (a: number, b: number) => a > b,
  gte: (a: number, b: number) => a >= b,
};

const asFile = (value: Json, isPattern = false): Word =>
  typeof value === "string" ? fileWord(value, isPattern) : UNKNOWN;
