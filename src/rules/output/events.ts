// What an agent itself said in one of its JSON events. Agents' formats differ and change, so an event is
// judged by the words that they share, and one of an unknown shape is read whole.

type Part = Record<string, unknown>;

export type Speech =
  /** More of a reply that is being streamed. */
  | { kind: "piece"; text: string }
  /** Any other step of the conversation, which ends a streamed reply. */
  | { kind: "step"; texts: string[] }
  /** Bookkeeping, which may come between two pieces. */
  | { kind: "aside" };

/** A cheap test of an event's JSON, true of every piece. */
export const MAY_BE_PIECE = /delta|chunk|timestamp_ms/i;

const TYPE_KEYS = ["type", "item_type", "sessionUpdate", "method", "object"];
const ASIDE_TYPE = /^(?:system|error|warning|ping)$|rate_limit|usage|token_count|progress/i;
const PIECE_TYPE = /delta|chunk/i;
const UNSPOKEN_TYPE =
  /^user|^system|tool|function_?call|command|reasoning|thinking|thought|search|file_?change|patch|diff|todo|hook/i;
const UNSPOKEN_ROLE = /^(?:user|human|system|developer|tool|function)/i;
const UNSPOKEN_KEY =
  /^(?:tool|function_?(?:call|response)|reasoning|thinking|thought|permission_denials|(?:input|arguments|prompt)$)/i;
const PIECE_KEY = /^(?:text|content|delta|deltaContent)$/;

const isPart = (value: unknown): value is Part => typeof value === "object" && value !== null;
const hasType = (part: Part, pattern: RegExp): boolean =>
  TYPE_KEYS.some((key) => typeof part[key] === "string" && pattern.test(part[key]));

/** Prompts, reasoning, and what tools were sent or gave back. */
function isUnspoken(part: Part): boolean {
  if (part.thought === true || part.synthetic === true) return true;
  return hasType(part, UNSPOKEN_TYPE) || (typeof part.role === "string" && UNSPOKEN_ROLE.test(part.role));
}

function isPiece(part: Part): boolean {
  // Cursor stamps its pieces with a time. The copy that it sends before a tool call also has the call's id.
  const isCursors = part.type === "assistant" && "timestamp_ms" in part && !("model_call_id" in part);
  return isCursors || part.delta === true || hasType(part, PIECE_TYPE);
}

export function speechIn(event: unknown): Speech {
  // Claude marks what a subagent says, which is addressed to the agent and not to a person.
  if (isPart(event) && (event.parent_tool_use_id || hasType(event, ASIDE_TYPE))) return { kind: "aside" };
  const strings: [key: string, text: string][] = [];
  let piece = false;
  const queue: [string, unknown][] = [["", event]];
  for (const [key, value] of queue) {
    if (typeof value === "string") strings.push([key, value]);
    else if (isPart(value) && !isUnspoken(value)) {
      piece ||= isPiece(value);
      for (const member of Object.entries(value)) if (!UNSPOKEN_KEY.test(member[0])) queue.push(member);
    }
  }
  if (!piece) return { kind: "step", texts: strings.map(([, text]) => text) };
  return { kind: "piece", text: strings.map(([key, text]) => (PIECE_KEY.test(key) ? text : "")).join("") };
}
