// What can be decided without opening a card. The rows, and the route that they post to, both go by this.
import type { Ask, AskOf } from "../../contract/ask.ts";
import { planOf } from "../../rules/card/call.ts";
import { compactJson, hasInvisible, holdsInvisible, readableJson } from "../../rules/card/exact.ts";

export const ROW_ACTIONS = ["approve", "reject", "acknowledge", "skip", "undo"] as const;
export type RowAction = (typeof ROW_ACTIONS)[number];

const MOST_CHARS = 300;
/** Of its JSON, with the two braces, and with each line of a text. */
const MOST_LINES = 7;

/** Whether a row shows this call whole. One with invisible characters is left to its card, which warns of them. */
export function fitsRow(ask: Ask): ask is AskOf<"approval"> {
  if (ask.kind !== "approval" || ask.redacted || planOf(ask.tool)) return false;
  const { name, arguments: args } = ask.tool;
  if (name.length + compactJson(args).length > MOST_CHARS) return false;
  const lines = readableJson(args).split(/\n|\\n/).length;
  return lines <= MOST_LINES && !hasInvisible(name) && !holdsInvisible(args);
}

export function rowActions(ask: Ask): RowAction[] {
  return ROW_ACTIONS.filter((name) => ask.actions?.includes(name) && (name !== "approve" || fitsRow(ask)));
}
