import type { Json } from "../../contract/values.ts";
import { own } from "../schema/refs.ts";
import { MASK, maskFindings } from "./mask.ts";
import { credentialsIn } from "./scan.ts";

/** Enough of a key to tell `DB_PASSWORD` from `PASSWORD_HINT`. */
const NAME_CHARS = 32;
const LONG_WORD = /[\w+.-]{20,}/g;

/**
 * What a person changed in a call's arguments, for the credential check: each new key, and each new value
 * beside its name. A changed string is given whole, less the credentials that the agent itself had written.
 */
export function addedText(before: Json, after: Json): string {
  const added = new Set<string>();
  eachLine(after, (line) => added.add(line), "", before);
  if (added.size > 0) eachLine(before, (line) => added.delete(line));
  const text = [...added].join("\n");
  const found = [...credentialsIn(text)];
  if (found.length === 0 && text.search(LONG_WORD) < 0) return text;

  const original = new Set<string>();
  eachLine(before, (line) => original.add(line));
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
function eachLine(value: Json, visit: (line: string) => void, name = "", known?: Json): void {
  if (Array.isArray(value)) {
    value.forEach((item, at) => {
      const previous = value[at - 1];
      const itemName = typeof previous === "string" && previous.startsWith("--") ? previous : name;
      eachLine(item, visit, itemName, Array.isArray(known) ? known[at] : undefined);
    });
  } else if (typeof value === "object" && value !== null) {
    // Lists of variables and headers are often written as {name, value}.
    const label = [value.name, value.key].find((member) => typeof member === "string");
    for (const key of Object.keys(value)) {
      const [member = null, knownMember] = [value[key], own(known, key)];
      if (member === knownMember && key !== "value") continue;
      visit(JSON.stringify(key));
      eachLine(member, visit, key === "value" ? (label ?? name) : key, knownMember);
    }
  } else if (typeof value === "string" || typeof value === "number") {
    visit(`"${name.slice(-NAME_CHARS)}": "${value}"`);
  }
}
