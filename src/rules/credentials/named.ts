// Credentials that are known by the name, flag or header that they are given to.
import type { CredentialRule } from "./rule.ts";
import { isPlaceholder, looksLikePassword, looksRandom } from "./values.ts";

const PASSWORD =
  "pass(?:word|wd|phrase|code|wort)|pwd|(?<=[_.-])p(?:ass|w)|(?<![a-z])pass(?==)|contraseña|mot de passe|пароль|パスワード|密码";
const KEY =
  "secret(?:[_-]?key[_-]?base)?|token|credentials?|_auth|(?:api|access|secret|private|signing|encryption|master|account|license|auth|app|service[_-]?role)[ _-]?key";

const GAP = String.raw`[ \t]{0,40}`;
const QUOTED = String.raw`(?<quote>\\?["'\x60“‘])(?<quoted>(?:(?!\k<quote>)[^\r\n”’]){1,256})(?=\k<quote>|[”’])`;
const BARE = String.raw`["'\x60]?(?<bare>[^\s"'\x60]{1,128})`;
const VALUE = `(?:${QUOTED}|${BARE})`;

/** `name = value` in the syntaxes of shells, code, JSON, YAML and Markdown. */
const assigned = (name: string) =>
  new RegExp(
    String.raw`(?:${name})\\?["'\x60\]*]{0,2}${GAP}(?<sign>=>|:=|=(?!=)|:(?!:)|：)(?:\*\* )?${GAP}(?=${VALUE})`,
    "giu",
  );

const OWNER = String.raw`(?: (?:for|of|to|on)(?: [^\s,;]{1,40}){1,5}?)?`;
const VERB =
  "(?:['’]s| is| was| will be| should be| (?:has been |is |was )?(?:re)?(?:set|changed) to| to| ist| es| est)";

/** "The password for staging is …", or just "password …". */
const spoken = (name: string) =>
  new RegExp(
    String.raw`(?:${name})(?<verb>${OWNER}(?:${VERB}(?: (?:now|still|just|actually))?:?|:))?\s{1,4}(?=${VALUE})`,
    "giu",
  );

/** The identifier whose last word the match begins with. */
function nameOf({ input, index, 0: matched }: RegExpExecArray): string {
  const before =
    input
      .slice(Math.max(0, index - 40), index)
      .split(/[^\w.-]/)
      .pop() ?? "";
  return before + (/^[\w-]*/.exec(matched)?.[0] ?? "");
}

const isQuoted = (match: RegExpExecArray) => match.groups?.quoted !== undefined;

/** Whether this is configuration, where any word is a value, and not a sentence or code. */
function isSetting(value: string, match: RegExpExecArray): boolean {
  if (isQuoted(match) || (match.groups?.sign === "=" && !/\s/.test(match[0]))) return true;
  const after = match.index + match[0].length + value.length;
  return (
    /^[ \t]*(?:[\r\n]|$)/.test(match.input.slice(after, after + 8)) && !/(?:ed|ing|ly|able)$/.test(value)
  );
}

function isAssignedPassword(value: string, match: RegExpExecArray): boolean {
  if (/^(?:OLD)?PWD$/.test(nameOf(match))) return false;
  if (looksLikePassword(value)) return true;
  return value.length >= 4 && /^[!-~]/.test(value) && !isPlaceholder(value) && isSetting(value, match);
}

/** Tokens that open nothing: a list's cursor, a retry's key, a parser's or a model's unit of text. */
const HARMLESS_TOKEN =
  /(?:page|next|continuation|cursor|sync|idempotency|max|eos|bos|pad|stop|design)[_-]?token$/i;

function isAssignedKey(value: string, match: RegExpExecArray): boolean {
  const name = nameOf(match);
  if (HARMLESS_TOKEN.test(name)) return false;
  if (looksRandom(value) || (/^[^\s_./:-]{7,}$/.test(value) && /\D/.test(value) && looksLikePassword(value)))
    return true;
  const isVariable = /^[A-Z0-9_]+$/.test(name) && match.groups?.sign === "=" && !/\s/.test(match[0]);
  return isVariable && value.length >= 8 && !isPlaceholder(value);
}

function isSpokenPassword(value: string, match: RegExpExecArray): boolean {
  if (looksLikePassword(value)) return match.groups?.verb !== undefined || /[A-Za-z]/.test(value);
  // Backticks mark a name as often as a value.
  const stated = /(?:is|was|be|:)$/.test(match.groups?.verb ?? "") && match.groups?.quote !== "`";
  return stated && isQuoted(match) && value.length >= 4 && !isPlaceholder(value);
}

function isBasicLogin(value: string): boolean {
  try {
    return /^[!-9;-~]*:[ -~]+$/.test(atob(value));
  } catch {
    return false;
  }
}

const isGiven = (value: string) => !isPlaceholder(value);

export const namedRules: CredentialRule[] = [
  {
    kind: "a URL with a password",
    pattern: /:\/\/[^\s:/?#"'<>]{0,256}:(?<value>[^\s/?#"'`]{1,512})(?=@[\w[])/g,
    accept: isGiven,
  },
  { kind: "a password", pattern: assigned(PASSWORD), accept: isAssignedPassword },
  { kind: "a key or token", pattern: assigned(KEY), accept: isAssignedKey },
  { kind: "a password", pattern: spoken(`${PASSWORD}|(?<![a-z])pw`), accept: isSpokenPassword },
  {
    kind: "a key or token",
    pattern: spoken(KEY),
    accept: (value, match) => looksRandom(value) && !HARMLESS_TOKEN.test(nameOf(match)),
  },
  {
    kind: "a password",
    pattern:
      /(?<![^\s"'`])(?<value>[^\s"'`]{6,128})(?=["'`]? (?:as|is|for) (?:the|my|your|its) (?:\w{1,20} )?password(?![ -]?(?:field|manager|hash|polic|reset|file)))/gi,
    accept: looksLikePassword,
  },
  { kind: "a password", pattern: /<password>(?<value>[^<\r\n]{4,256})(?=<\/)/gi, accept: isGiven },
  {
    kind: "a password",
    pattern: /(?:IDENTIFIED BY|(?:WITH|ENCRYPTED|LOGIN) PASSWORD) '(?<value>[^'\r\n]{3,256})(?=')/gi,
    accept: isGiven,
  },
  {
    kind: "a password",
    pattern:
      /(?:curl\b[^\r\n]{0,200}? (?:-u ?|--user[ =])["']?[^\s:]{1,100}:|sshpass -p ?["']?|(?:mysql|mariadb)[a-z]{0,5}\b[^\r\n]{0,200}? -p["']?|(?:docker login|redis-cli)\b[^\r\n]{0,200}? -[pa] ["']?)(?<value>[^\s"'`]{3,256})/g,
    accept: isGiven,
  },
  { kind: "a bearer token", pattern: /bearer (?<value>[\w.~+/=-]{12,})/gi, accept: looksRandom },
  {
    kind: "a Basic authorization header",
    pattern: /Basic (?<value>[A-Za-z0-9+/]{8,}={0,2})/g,
    accept: isBasicLogin,
  },
];
