import { AskKind } from "../../contract/ask-request.ts";
import { invalid } from "../../contract/errors.ts";
import type { Fields } from "./fields.ts";
import { OPTIONS, QUESTION } from "./questions.ts";
import { folded, TOOL } from "./spellings.ts";

const KINDS = new Map<string, AskKind>([
  ...AskKind.options.map((kind) => [kind, kind] as const),
  ["questions", "question"],
  ["toolapproval", "approval"],
  ["approve", "approval"],
  ["assistance", "assist"],
  ["notification", "note"],
]);

const KIND_NAMES = AskKind.options.map((kind) => `"${kind}"`).join(", ");

const kindNamed = (name: unknown) => (typeof name === "string" ? KINDS.get(folded(name)) : undefined);

/** The kind that an ask states, or else the one that its fields make clear. */
export function kindOf(ask: Fields): AskKind {
  const typeNamesKind = kindNamed(ask.peek(["type"])) !== undefined;
  const stated = ask.take(typeNamesKind ? ["kind", "type"] : ["kind"]);
  if (stated.value === undefined) return inferKind(ask);
  const kind = kindNamed(stated.value);
  if (!kind) throw invalid(stated.written, `Must be one of ${KIND_NAMES}.`);
  if (kindNamed(ask.peek(["type"])) === kind) ask.take(["type"]);
  return kind;
}

function inferKind(ask: Fields): AskKind {
  if (ask.has(["questions", ...OPTIONS])) return "question";
  if (ask.has([...TOOL, "toolName"])) return "approval";
  if (ask.has(QUESTION)) return "question";
  if (ask.has(["tried", "unblocks"])) return "assist";
  if (ask.has(["name"]) && ask.has(["needs"])) return "secret";
  if (ask.has(["note"])) return "note";
  const text = ask.peek(["text", "message"]);
  if (typeof text === "string" && !/[?？؟]/.test(text)) {
    throw invalid("kind", 'Text alone may be a question or a note. Set kind to "question" or "note".');
  }
  return "question";
}
