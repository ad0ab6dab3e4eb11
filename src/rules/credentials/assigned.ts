// Credentials given to a name in code or configuration.
import { HARMLESS_TOKEN, isSetting, KEY, NUMBERED, nameOf, PASSWORD, VALUE } from "./names.ts";
import type { CredentialRule } from "./rule.ts";
import { isPlaceholder, looksJumbled, looksLikeKey, looksLikePassword, looksRandom } from "./values.ts";

const GAP = String.raw`[ \t]{0,40}`;

/** What tells one password from another: `DB_PASSWORD_PROD`. */
const STAGE = "prod(?:uction)?|stag(?:e|ing)|dev|test|qa|live|local|old|new|admin|root|ro|rw|primary|replica";

/** `name = value` in the syntaxes of shells, Make, code, JSON, YAML and Markdown. */
const assigned = (name: string) =>
  new RegExp(
    String.raw`(?:${name})(?<suffix>(?:[_.-]?(?:${STAGE}))?${NUMBERED})\\?["'\x60\]*]{0,2}${GAP}(?<sign>=>|(?:::|[:?+])=|<-(?= )|=(?!=)|:(?!:)|：)(?:\*\* )?${GAP}(?=${VALUE})`,
    "giu",
  );

/** In a shell, backticks straight after `=` run a command that fetches the value. */
function isCommand(value: string, { 0: matched, groups }: RegExpExecArray): boolean {
  const inBackticks = groups?.quote === "`" ? value : /^`(.*)`$/.exec(value)?.[1];
  return (
    /\S=$/.test(matched) &&
    /^[a-z./<][\w./-]*(?: |$)/.test(inBackticks ?? "") &&
    !looksLikePassword(inBackticks?.split(" ")[0] ?? "")
  );
}

function isAssignedPassword(value: string, match: RegExpExecArray): boolean {
  if (/^(?:OLD)?PWD$/.test(nameOf(match)) || isCommand(value, match)) return false;
  if (match.groups?.suffix) {
    // "pass2: v2cleanup" is a step, and "password-test: flaky" is a remark on a test.
    if (/^pass(?![a-z])/i.test(nameOf(match))) return false;
    if (match.groups.sign !== "=") return looksLikeKey(value) || looksJumbled(value);
  }
  if (looksLikePassword(value)) return true;
  if (/^pass$/i.test(nameOf(match)) && match.groups?.sign !== "=") return false;
  return value.length >= 4 && /^[!-~]/.test(value) && !isPlaceholder(value) && isSetting(value, match);
}

function isAssignedKey(value: string, match: RegExpExecArray): boolean {
  const name = nameOf(match);
  if (HARMLESS_TOKEN.test(name) || isCommand(value, match)) return false;
  if (looksLikeKey(value)) return true;
  if (!/^[A-Z0-9_]+$/.test(name)) return false;
  if (looksJumbled(value)) return true;
  const sign = match.groups?.sign;
  const isVariable = !match.groups?.suffix && (sign === "?=" || (sign === "=" && !/\s/.test(match[0])));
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
