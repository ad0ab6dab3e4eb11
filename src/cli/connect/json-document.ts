import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { lineAndColumn, SYNTAX_FAULTS } from "../../rules/json.ts";

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/** A JSON file that someone keeps by hand. An edit leaves its order, layout and comments as they are. */
export class JsonDocument {
  text: string;
  readonly #eol: string;

  /** Comments and trailing commas are `lenient`. A host that is not would ignore a file that has them. */
  constructor(text: string, eol: string, lenient: boolean) {
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, {
      ...LENIENT,
      allowTrailingComma: lenient,
      disallowComments: !lenient,
    });
    const [first] = errors;
    if (first) {
      const fault = SYNTAX_FAULTS[printParseErrorCode(first.error)] ?? "unexpected text";
      throw new Error(`Not valid JSON at ${lineAndColumn(text, first.offset)}: ${fault}.`);
    }
    this.text = root ? text : `${text.trim() ? text.trimEnd() + eol : ""}{}${eol}`;
    this.#eol = eol;
  }

  /** The object or the list at this path, if there is one. Anything else there, or on the way, is refused. */
  read(path: string[], type: "object" | "array"): unknown {
    let node = this.#require(parseTree(this.text, [], LENIENT), [], "object");
    for (const [depth, key] of path.entries()) {
      const twin = node?.children?.filter((property) => property.children?.[0]?.value === key)[1];
      if (twin)
        throw new Error(`"${key}" appears again at ${lineAndColumn(this.text, twin.offset)}. Keep one.`);
      const expected = depth === path.length - 1 ? type : "object";
      node = this.#require(node && findNodeAtLocation(node, [key]), path.slice(0, depth + 1), expected);
    }
    return node && getNodeValue(node);
  }

  /** An index of -1 appends to a list. */
  set(path: JSONPath, value: unknown): void {
    const root = parseTree(this.text, [], LENIENT);
    const present = root && findNodeAtLocation(root, path);
    if (present && JSON.stringify(getNodeValue(present)) === JSON.stringify(value)) return;
    const indent = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? "  ";
    const insertSpaces = !indent.startsWith("\t");
    const formattingOptions = { insertSpaces, tabSize: insertSpaces ? indent.length : 4, eol: this.#eol };
    this.text = applyEdits(this.text, modify(this.text, path, value, { formattingOptions }));
  }

  #require(node: Node | undefined, path: string[], type: "object" | "array"): Node | undefined {
    if (node === undefined || node.type === type) return node;
    const what = path.length > 0 ? `"${path.join(".")}"` : "The value";
    const shape = type === "array" ? "a list" : "an object";
    throw new Error(`${what} at ${lineAndColumn(this.text, node.offset)} must be ${shape}.`);
  }
}
