// The server has a JSON parser of its own. A line is passed on only if no parser could read another call in it.
import { applyEdits, type JSONPath, modify, type Node, parseTree } from "jsonc-parser";
import { isObject } from "../../rules/is-object.ts";
import { parseJsonText } from "../../rules/json.ts";
import { messageOf } from "../terminal.ts";

const CALL = "tools/call";

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
const INVALID_PARAMS = -32602;

export interface Message {
  id?: unknown;
  method?: string;
  params?: Record<string, unknown>;
  result?: Record<string, unknown>;
  error?: { message?: unknown };
}

export interface ToolCall {
  line: string;
  id: string | number;
  /** The id as it was written, since parsing may round a number. */
  writtenId: string;
  name: string;
  arguments: Record<string, unknown>;
  params: Record<string, unknown>;
}

export type Incoming =
  | { type: "call"; call: ToolCall }
  | { type: "other"; line: string; messages: Message[] }
  /** `reply` is null where there is no request to reply to. */
  | { type: "refused"; reason: string; reply: string | null };

/** Go, for one, matches keys whatever their case, and takes "ſ" for "s". */
export const folded = (key: string): string => key.toUpperCase().toLowerCase();

const keysOf = (node?: Node): string[] =>
  node?.type === "object" ? (node.children ?? []).map(({ children }) => children?.[0]?.value) : [];

const childOf = (node: Node | undefined, key: string): Node | undefined =>
  node?.children?.[keysOf(node).indexOf(key)]?.children?.[1];

/** Whether one of these keys is repeated, or written in another way. */
function blurs(node: Node | undefined, names: string[]): boolean {
  const near = keysOf(node).filter((key) => names.includes(folded(key).replace(/\0.*/s, "")));
  return near.some((key, index) => !names.includes(key) || near.indexOf(key) < index);
}

function repeatsKey(node: Node): boolean {
  const keys = keysOf(node);
  return new Set(keys).size < keys.length || (node.children ?? []).some(repeatsKey);
}

export const replyTo = (writtenId: string, part: "result" | "error", value: unknown): string =>
  `{"jsonrpc":"2.0","id":${writtenId},"${part}":${JSON.stringify(value)}}`;

/** The line with one value set, and the rest as it was written. */
export const withValue = (line: string, path: JSONPath, value: unknown): string =>
  applyEdits(line, modify(line, path, value, {}));

function faultOf(node: Node, inBatch: boolean): string | null {
  if (node.type !== "object") return "Each line must be one JSON-RPC message.";
  if (blurs(node, ["id", "method", "params"]))
    return "Write `id`, `method` and `params` once each, in lower case.";
  const method = childOf(node, "method");
  if (!method) return null;
  if (method.type !== "string") return "`method` must be a string.";
  if (folded(method.value).replace(/\0.*|\s/gs, "") !== CALL) return null;
  if (method.value !== CALL) return `Write the method exactly as ${CALL}.`;
  if (inBatch) return "A tool call cannot be in a batch. Send it alone.";
  if (!["string", "number"].includes(childOf(node, "id")?.type ?? ""))
    return "A tool call needs an id that is a string or a number.";
  const ambiguous = blurs(childOf(node, "params"), ["name", "arguments"]) || repeatsKey(node);
  return ambiguous ? "This call repeats a key or changes its case, so it could be read in two ways." : null;
}

function refusal(line: string, root: Node, reason: string, code = INVALID_REQUEST): Incoming {
  const replies = (root.type === "array" ? (root.children ?? []) : [root]).flatMap((node) => {
    const id = childOf(node, "id");
    if (!id && node.type === "object") return [];
    const usable = id?.type === "string" || id?.type === "number";
    const writtenId = usable ? line.slice(id.offset, id.offset + id.length) : "null";
    return replyTo(writtenId, "error", { code, message: reason });
  });
  const reply = root.type === "array" ? `[${replies.join()}]` : replies.join();
  return { type: "refused", reason, reply: replies.length > 0 ? reply : null };
}

function callIn(line: string, root: Node): Incoming {
  try {
    // This refuses a number that a person would be shown rounded.
    const { id, params } = parseJsonText(line, { bodyAt: ["params"] }) as Message & Pick<ToolCall, "id">;
    const args = params?.arguments ?? {};
    if (typeof params?.name !== "string" || !isObject(args))
      throw new Error("A tool call needs a `name`, and `arguments` that are an object.");
    const { offset, length } = childOf(root, "id") as Node;
    const writtenId = line.slice(offset, offset + length);
    return { type: "call", call: { line, id, writtenId, name: params.name, arguments: args, params } };
  } catch (error) {
    return refusal(line, root, messageOf(error), INVALID_PARAMS);
  }
}

export function readFromClient(written: string): Incoming {
  try {
    const value: Message | Message[] = JSON.parse(written.trim());
    // Between tokens a carriage return means nothing, but Python would start a new line at it.
    const line = written.trim().replaceAll("\r", " ");
    const root = parseTree(line) as Node;
    const inBatch = root.type === "array";
    const fault = (inBatch ? (root.children ?? []) : [root])
      .map((node) => faultOf(node, inBatch))
      .find(Boolean);
    if (fault) return refusal(line, root, fault);
    if (childOf(root, "method")?.value === CALL) return callIn(line, root);
    return { type: "other", line, messages: [value].flat() };
  } catch {
    const reason = "Each line must be one JSON-RPC message.";
    return {
      type: "refused",
      reason,
      reply: replyTo("null", "error", { code: PARSE_ERROR, message: reason }),
    };
  }
}

/** The replies in a line of the server's, which may be anything. */
export function repliesIn(line: string): Message[] {
  try {
    return [JSON.parse(line)].flat().filter((message) => isObject(message) && !("method" in message));
  } catch {
    return [];
  }
}
