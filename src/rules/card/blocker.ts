import type { AskKind } from "../../contract/ask-request.ts";

/** Whether an ask is one that blocks its task, when it has one. */
export function isBlocking(ask: { kind: AskKind; blocking?: boolean; blocksTask?: boolean }): boolean {
  return ask.blocking ?? ask.blocksTask ?? (ask.kind === "assist" || ask.kind === "secret");
}
