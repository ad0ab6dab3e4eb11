import { namedRules } from "./named.ts";
import { privateKeysIn } from "./private-keys.ts";
import { providerRules } from "./providers.ts";
import type { CredentialRule, Finding } from "./rule.ts";

const RULES = [...providerRules, ...namedRules];

/** As short as a credential and what marks it can be: `pwd=abcd`. */
const SHORTEST = 8;

/** Every credential that our own rules find, the most exactly named first. Findings may overlap. */
export function* credentialsIn(text: string): Generator<Finding> {
  if (text.length < SHORTEST) return;
  yield* privateKeysIn(text);
  for (const rule of RULES) yield* findingsOf(rule, text);
}

function findingsOf({ kind, pattern, accept }: CredentialRule, text: string): Finding[] {
  const findings: Finding[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { value, start } = valueIn(match);
    if (!accept(value, match)) continue;
    findings.push({ kind, start, end: start + value.length });
    pattern.lastIndex = Math.max(pattern.lastIndex, start + value.length);
  }
  return findings;
}

function valueIn(match: RegExpExecArray): { value: string; start: number } {
  const end = match.index + match[0].length;
  const { value = match[0], quote = "", quoted, bare } = match.groups ?? {};
  if (quoted !== undefined) return { value: quoted, start: end + quote.length };
  if (bare === undefined) return { value, start: end - value.length };
  return { value: withoutPunctuation(bare), start: match.input.indexOf(bare, end) };
}

/** Drops what belongs to the sentence, the query or the connection string around a value. */
function withoutPunctuation(bare: string): string {
  const nextSetting = bare.search(/[&;,][A-Za-z_]{2,24}=|\\n/);
  let end = nextSetting < 0 ? bare.length : nextSetting;
  while (end > 0 && ".,;:?)}\\。".includes(bare.charAt(end - 1))) end--;
  return bare.endsWith("...") ? bare : bare.slice(0, end);
}
