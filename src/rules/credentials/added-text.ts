import type { Json } from "../../contract/values.ts";
import { own } from "../schema/refs.ts";
import { MASK, maskFindings } from "./mask.ts";
import { credentialsIn } from "./scan.ts";

/** Enough of a key to tell `DB_PASSWORD` from `PASSWORD_HINT`. */
const NAME_CHARS = 32;
const LONG_WORD = /[\w+.-]{20,}/g;

/** A key, which has no name, or a string or a number beside its name. */
type Visit = (part: string, name?: string) => void;

const lineOf = (part: string, name?: string): string =>
  name === undefined ? JSON.stringify(part) : `"${name.slice(-NAME_CHARS)}": "${part}"`;

/**
 * What a person changed in a call's arguments, for the credential check: each new key, and each new value
 * beside its name. A changed string is given whole, less the credentials that the agent itself had written.
 */
export function addedText(before: Json, after: Json): string {
  const added = new Set<string>();
  const parts = new Set<string>();
  const add: Visit = (part, name) => {
    parts.add(part);
    added.add(lineOf(part, name));
  };
  eachPart(after, add, "", before);
  // Making a line for every member of a large call would be slow, and only these can be among the added.
  if (added.size > 0) eachPart(before, (part, name) => parts.has(part) && added.delete(lineOf(part, name)));
  const text = [...added].join("\n");
  const found = [...credentialsIn(text)];
  if (found.length === 0 && text.search(LONG_WORD) < 0) return text;

  const original = new Set<string>();
  eachPart(before, (part, name) => original.add(lineOf(part, name)));
  const agentsText = [...original].join("\n");
  const agents = new Set(
    [...credentialsIn(agentsText)].map(({ start, end }) => agentsText.slice(start, end)),
  );
  const kept = found.filter(({ start, end }) => agents.has(text.slice(start, end)));
  const masked = maskFindings(text, kept);
  if (kept.length < found.length) return masked;
  // Secretlint knows tokens that our own rules do not, so any long word left as it was is the agent's too.
  const longWords = new Set(agentsText.match(LONG_WORD));
  return masked.replace(LONG_WORD, (word) => (longWords.has(word) ? MASK : word));
}

/**
 * Values are known by their name and not their place, so moving one adds nothing. A member that `known` has
 * in the same place is passed over, which is most of a large call.
 */
function eachPart(value: Json, visit: Visit, name = "", known?: Json): void {
  if (Array.isArray(value)) {
    value.forEach((item, at) => {
      const previous = value[at - 1];
      const itemName = typeof previous === "string" && previous.startsWith("--") ? previous : name;
      eachPart(item, visit, itemName, Array.isArray(known) ? known[at] : undefined);
    });
  } else if (typeof value === "object" && value !== null) {
    // Lists of variables and headers are often written as {name, value}.
    const label = [value.name, value.key].find((member) => typeof member === "string");
    for (const key of Object.keys(value)) {
      const member = value[key] ?? null;
      const knownMember = own(known, key);
      if (member === knownMember && key !== "value") continue;
      visit(key);
      eachPart(member, visit, key === "value" ? (label ?? name) : key, knownMember);
    }
  } else if (typeof value === "string" || typeof value === "number") {
    visit(String(value), name);
  }
}
