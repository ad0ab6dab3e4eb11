import { Problem } from "../contract/errors.ts";
import { isObject } from "../rules/is-object.ts";
import { decode, parseJson } from "../rules/json.ts";

export interface Incoming {
  /** The JSON-RPC message, without a call's arguments: the MCP library would refuse what we can repair. */
  message: unknown;
  args: unknown;
  /** Why the arguments cannot be read as they were written. The model is told, and can send them again. */
  refusal: Problem | null;
}

export function readMessage(body: Uint8Array): Incoming {
  let message: unknown;
  let refusal: Problem | null = null;
  try {
    message = parseJson(body, { bodyAt: ["params", "arguments"] });
  } catch (error) {
    if (!(error instanceof Problem) || error.code !== "invalid") throw error;
    refusal = error;
    message = JSON.parse(decode(body));
  }
  if (!isObject(message) || message.method !== "tools/call" || !isObject(message.params)) {
    if (refusal) throw refusal;
    return { message, args: undefined, refusal };
  }
  const { arguments: args, ...params } = message.params;
  return { message: { ...message, params }, args, refusal };
}
