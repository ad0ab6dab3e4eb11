import { assignedRules } from "./assigned.ts";
import { loginRules } from "./logins.ts";
import { privateKeysIn } from "./private-keys.ts";
import { providerRules } from "./providers.ts";
import type { CredentialRule, Finding } from "./rule.ts";
import { settingRules } from "./settings.ts";
import { spokenRules } from "./spoken.ts";

const RULES = [...providerRules, ...loginRules, ...assignedRules, ...settingRules, ...spokenRules];

/** As short as a credential and what marks it can be: `pwd=abcd`. */
export const SHORTEST_TEXT = 8;
/** The same, for the value alone. */
export const SHORTEST_VALUE = 4;

/** Every credential that our own rules find, the most exactly named first. Findings may overlap. */
export function* credentialsIn(text: string): Generator<Finding> {
  if (text.length < SHORTEST_TEXT) return;
  yield* privateKeysIn(text);
  for (const rule of RULES) yield* findingsOf(rule, text);
}

function findingsOf({ kind, clue, pattern, accept }: CredentialRule, text: string): Finding[] {
  if (clue?.test(text) === false) return [];
  const findings: Finding[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { value, start } = valueIn(match);
    if (!accept(value, match)) continue;
    const end = match.groups?.bare === undefined ? start + value.length : endOfBare(text, start);
    findings.push({ kind, start, end });
    pattern.lastIndex = Math.max(pattern.lastIndex, end);
  }
  return findings;
}

function valueIn(match: RegExpExecArray): { value: string; start: number } {
  const end = match.index + match[0].length;
  const { value = match[0], quote = "", quoted, bare } = match.groups ?? {};
  if (quoted !== undefined) return { value: quoted, start: end + quote.length };
  if (bare === undefined) return { value, start: end - value.length };
  return { value: bare.slice(0, endOfBare(bare, 0)), start: match.input.indexOf(bare, end) };
}

/** A bare value ends at a space, a quote, an escaped line break or the next setting of a query. */
const AFTER_BARE = /[\s"'`]|\\n|[&;,][A-Za-z_]{2,24}=|$/g;

/** Leaves out the punctuation of the sentence around it. */
function endOfBare(text: string, start: number): number {
  AFTER_BARE.lastIndex = start;
  let end = AFTER_BARE.exec(text)?.index ?? text.length;
  if (text.endsWith("...", end)) return end;
  while (end > start && ".,;:?)}\\。".includes(text.charAt(end - 1))) end--;
  return end;
}
