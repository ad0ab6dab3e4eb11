// Credentials given to a name in code or configuration.
import { HARMLESS_TOKEN, isSetting, KEY, nameOf, PASSWORD, VALUE } from "./names.ts";
import type { CredentialRule } from "./rule.ts";
import { isPlaceholder, looksLikePassword, looksRandom } from "./values.ts";

const GAP = String.raw`[ \t]{0,40}`;

/** `name = value` in the syntaxes of shells, code, JSON, YAML and Markdown. */
const assigned = (name: string) =>
  new RegExp(
    String.raw`(?:${name})\\?["'\x60\]*]{0,2}${GAP}(?<sign>=>|:=|=(?!=)|:(?!:)|：)(?:\*\* )?${GAP}(?=${VALUE})`,
    "giu",
  );

function isAssignedPassword(value: string, match: RegExpExecArray): boolean {
  if (/^(?:OLD)?PWD$/.test(nameOf(match))) return false;
  if (looksLikePassword(value)) return true;
  if (/^pass$/i.test(nameOf(match)) && match.groups?.sign !== "=") return false;
  return value.length >= 4 && /^[!-~]/.test(value) && !isPlaceholder(value) && isSetting(value, match);
}

function isAssignedKey(value: string, match: RegExpExecArray): boolean {
  const name = nameOf(match);
  if (HARMLESS_TOKEN.test(name)) return false;
  if (looksRandom(value) || (/^[^\s_./:-]{7,}$/.test(value) && /\D/.test(value) && looksLikePassword(value)))
    return true;
  const isVariable = /^[A-Z0-9_]+$/.test(name) && match.groups?.sign === "=" && !/\s/.test(match[0]);
  return isVariable && value.length >= 6 && /\D/.test(value) && !isPlaceholder(value);
}

/** Variables that end in _KEY and are no secret. */
const HARMLESS_KEY =
  /(?:PUBLIC|PUB|PUBLISHABLE|SITE|CACHE|IDEMPOTENCY|PRIMARY|PARTITION|SORT|OBJECT|S3|KMS|GPG)_/;

export const assignedRules: CredentialRule[] = [
  { kind: "a password", pattern: assigned(PASSWORD), accept: isAssignedPassword },
  { kind: "a key or token", pattern: assigned(KEY), accept: isAssignedKey },
  {
    kind: "a key or token",
    pattern: /_KEY=["']?(?<value>[\w+/=-]{20,})/g,
    accept: (value, match) => looksRandom(value) && !HARMLESS_KEY.test(nameOf(match)),
  },
];
