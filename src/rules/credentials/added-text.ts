// What a person changed in a call's arguments, as text for the credential check.
import { keysOf } from "../../contract/compact-json.ts";
import type { Json } from "../../contract/values.ts";
import { own } from "../schema/refs.ts";
import { MASK, maskFindings } from "./mask.ts";
import { credentialsIn, SHORTEST_TEXT, SHORTEST_VALUE } from "./scan.ts";

/** Enough of a key to tell `DB_PASSWORD` from `PASSWORD_HINT`. */
const NAME_CHARS = 32;
/** Further than any rule looks from a value for its name. */
const CONTEXT_CHARS = 1024;
const LEFT_OUT = "…";
const LONG_WORD = /[\w+.-]{20,}/g;

/** Each key, and each value beside its name, that `before` does not have in the same place. */
export function changedParts(before: Json | undefined, after: Json): string[] {
  const parts = new Set<string>();
  collect(parts, after, before, "");
  return [...parts];
}

/** The changed parts, less what was only moved and the credentials that the agent itself had written. */
export function addedText(before: Json, changed: string[]): string {
  const original = new Set(changedParts(undefined, before));
  const text = changed.filter((part) => !original.has(part)).join("\n");
  if (text === "") return text;
  const agentsText = [...original].join("\n");
  const agents = new Set(
    [...credentialsIn(agentsText)].map(({ start, end }) => agentsText.slice(start, end)),
  );
  const found = [...credentialsIn(text)];
  const kept = found.filter(({ start, end }) => agents.has(text.slice(start, end)));
  const masked = maskFindings(text, kept);
  if (kept.length < found.length) return masked;
  // Secretlint knows tokens that our own rules do not, so any long word left as it was is the agent's too.
  const longWords = new Set(agentsText.match(LONG_WORD));
  return masked.replace(LONG_WORD, (word) => (longWords.has(word) ? MASK : word));
}

const isFlag = (value: unknown): value is string => typeof value === "string" && value.startsWith("--");

/** Lists of variables and headers are often written as {name, value}. */
const labelOf = (holder: Json | undefined) =>
  [own(holder, "name"), own(holder, "key")].find((member) => typeof member === "string");

/** Adds to `parts` what differs from `known`, the original's value in the same place and under the same name. */
function collect(parts: Set<string>, value: Json, known: Json | undefined, name: string): void {
  if (value === known) return;
  if (Array.isArray(value)) {
    const knownItems = Array.isArray(known) ? known : [];
    const nameAt = (items: Json[], at: number) => (at > 0 && isFlag(items[at - 1]) ? items[at - 1] : name);
    value.forEach((item, at) => {
      const itemName = nameAt(value, at) as string;
      collect(parts, item, itemName === nameAt(knownItems, at) ? knownItems[at] : undefined, itemName);
    });
  } else if (typeof value === "object" && value !== null) {
    for (const key of keysOf(value)) {
      const [member = null, knownMember] = [value[key], own(known, key)];
      if (key.length >= SHORTEST_TEXT && knownMember === undefined) parts.add(JSON.stringify(key));
      if (key !== "value") collect(parts, member, knownMember, key);
      else {
        const label = labelOf(value);
        collect(parts, member, label === labelOf(known) ? knownMember : undefined, label ?? name);
      }
    }
  } else if (typeof value === "string" || typeof value === "number") {
    const isLong = typeof value === "string" && typeof known === "string" && value.length > CONTEXT_CHARS;
    const text = isLong ? aroundNewLines(value, known) : String(value);
    if (text.length >= SHORTEST_VALUE) parts.add(`"${name.slice(-NAME_CHARS)}": "${text}"`);
  }
}

/** The lines that `old` lacks, and the whole lines around them. Checking all of a large file would be slow. */
function aroundNewLines(text: string, old: string): string {
  const known = new Set(old.split("\n"));
  let [kept, keptTo, next] = ["", 0, 0];
  for (const line of text.split("\n")) {
    const [start, end] = [next - CONTEXT_CHARS, next + line.length + CONTEXT_CHARS];
    next += line.length + 1;
    if (end <= keptTo || known.has(line)) continue;
    const from = start > keptTo ? text.lastIndexOf("\n", start) + 1 : keptTo;
    const to = text.indexOf("\n", end) + 1 || text.length;
    kept += (from > keptTo ? `${LEFT_OUT}\n` : "") + text.slice(from, to);
    keptTo = to;
  }
  // A private key that is cut short would not match the agent's own, and would pass for a new one.
  if (kept.includes("PRIVATE KEY")) return text;
  return keptTo < text.length && kept !== "" ? kept + LEFT_OUT : kept;
}
