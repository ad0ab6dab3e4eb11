import { createHash } from "node:crypto";
import type { ToolCall } from "../../contract/ask-request.ts";
import type { JudgedCall } from "../../contract/tool-policy.ts";
import { maskedHead } from "../credentials/mask.ts";
import { canonicalJson } from "../json.ts";
import type { Judgement } from "./judge.ts";
import { argumentsOf, commandKeys, pathArguments } from "./tools.ts";

const PREVIEW_CHARS = 300;

/** A call that a rule allowed or denied. Only `facts` go to the audit log, which holds nothing that an agent wrote. */
export interface CallRecord {
  type: "tool.allowed" | "tool.denied";
  facts: Omit<JudgedCall, "preview">;
  preview: string;
}

export const argumentsHash = (value: unknown): string =>
  createHash("sha256").update(canonicalJson(value)).digest("hex");

export function previewOf(call: ToolCall): string {
  const { pattern } = argumentsOf(call);
  const commands = commandKeys(call).flatMap((key) => argumentsOf(call)[key] ?? []);
  const shown = commands.length > 0 ? commands : [pattern, ...pathArguments(call).map(([, path]) => path)];
  const words = shown.filter((one) => typeof one === "string");
  const text = words.join(" ") || JSON.stringify(call.arguments);
  return maskedHead(text, PREVIEW_CHARS) + (text.length > PREVIEW_CHARS ? "…" : "");
}

/** Null for a call that goes to a person: its approval is its record. */
export function callRecordOf(call: ToolCall, { verdict, rule, source }: Judgement): CallRecord | null {
  if (verdict === "ask" || !rule || !source) return null;
  const argumentsSha256 = argumentsHash(call.arguments);
  const type = verdict === "allow" ? "tool.allowed" : "tool.denied";
  return { type, facts: { tool: call.name, rule, source, argumentsSha256 }, preview: previewOf(call) };
}
