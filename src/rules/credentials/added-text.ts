import type { Json } from "../../contract/values.ts";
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
  const original = linesOf(before);
  const text = [...linesOf(after)].filter((line) => !original.has(line)).join("\n");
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

/** Values are known by their name and not their place, so moving one adds nothing. */
function linesOf(value: Json, name = "", lines = new Set<string>()): Set<string> {
  if (Array.isArray(value)) {
    value.forEach((item, at) => {
      const previous = value[at - 1];
      linesOf(item, typeof previous === "string" && previous.startsWith("--") ? previous : name, lines);
    });
  } else if (typeof value === "object" && value !== null) {
    // Lists of variables and headers are often written as {name, value}.
    const label = [value.name, value.key].find((member) => typeof member === "string");
    for (const [key, member] of Object.entries(value)) {
      lines.add(JSON.stringify(key));
      linesOf(member, key === "value" ? (label ?? name) : key, lines);
    }
  } else if (typeof value === "string" || typeof value === "number") {
    lines.add(`"${name.slice(-NAME_CHARS)}": "${value}"`);
  }
  return lines;
}
