// Credentials stated in a sentence.
import { HARMLESS_TOKEN, isQuoted, isSetting, KEY, nameOf, PASSWORD, VALUE } from "./names.ts";
import type { CredentialRule } from "./rule.ts";
import { isPlaceholder, looksLikePassword, looksRandom } from "./values.ts";

const OWNER = String.raw`(?: (?:for|of|to|on|I|we|you|that)(?: [^\s,;]{1,40}){1,5}?)?`;
const VERB =
  "(?:['’]s| is| was| will be| should be| (?:has been |is |was )?(?:re)?(?:set|changed) to| to| ist| es| est| [-–—→]| ->)";

/** "The password for staging is …", or just "password …". */
const spoken = (name: string) =>
  new RegExp(
    String.raw`(?:${name})(?<verb>${OWNER}(?:${VERB}(?: (?:now|still|just|actually))?:?|:))?\s{1,4}(?=${VALUE})`,
    "giu",
  );

function isSpokenPassword(value: string, match: RegExpExecArray): boolean {
  const { verb, quote } = match.groups ?? {};
  // "Password db-prod-01" names one.
  if (verb === undefined) return looksLikePassword(value) && !/^\d+$|^[a-z\d]+-[a-z\d-]+$/.test(value);
  // "Send the password to user123" does not set it.
  const lead = match.input.slice(Math.max(0, match.index - 40), match.index) + verb;
  if (verb.endsWith(" to") && !/(?:set|chang|updat|rotat)/i.test(lead)) return false;
  if (looksLikePassword(value)) return true;
  // Backticks mark a name as often as a value.
  const isMarkedOff = isQuoted(match) ? quote !== "`" : verb.endsWith("is:") && isSetting(value, match);
  return isMarkedOff && /(?:is|was|be|:)$/.test(verb) && value.length >= 4 && !isPlaceholder(value);
}

function isSpokenKey(value: string, match: RegExpExecArray): boolean {
  const name = nameOf(match);
  // "The token 3f2b8c1e-…" is a token's id.
  const isId = match.groups?.verb === undefined && !name.startsWith("--") && /^[0-9a-f]{8}-/.test(value);
  return !isId && !HARMLESS_TOKEN.test(name) && looksRandom(value);
}

export const spokenRules: CredentialRule[] = [
  { kind: "a password", pattern: spoken(`${PASSWORD}|(?<![a-z0-9+/])pw`), accept: isSpokenPassword },
  { kind: "a key or token", pattern: spoken(KEY), accept: isSpokenKey },
  // "Use … as the password."
  {
    kind: "a password",
    pattern:
      /(?<![^\s"'`])(?<value>[^\s"'`]{6,128})(?=["'`]? (?:as|is|for) (?:the|my|your|its) (?:\w{1,20} )?password(?![ -]?(?:field|manager|hash|polic|reset|file)))/gi,
    clue: / (?:as|is|for) (?:the|my|your|its) (?:\w{1,20} )?password/i,
    accept: looksLikePassword,
  },
];
