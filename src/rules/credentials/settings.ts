// Credentials in configuration whose name and value are not joined by a plain `=` or `:`.
import { HARMLESS_TOKEN, KEY, NUMBERED, PASSWORD, QUOTED, VALUE } from "./names.ts";
import type { CredentialRule } from "./rule.ts";
import { isPlaceholder, looksJumbled, looksLikeKey, looksLikePassword } from "./values.ts";

const QUOTE = String.raw`\\?["']`;
const IN_TAG = String.raw`[^<>]{0,200}?\s`;

interface Form {
  /** What follows the name, up to and including the value. */
  after: string;
  /** What must stand before the identifier that the name ends. */
  before?: RegExp;
  /** The same syntax also holds labels and other names, so a plain word is not taken for the value. */
  ambiguous?: boolean;
}

const FORMS: Form[] = [
  // <property name="db.password" value="…"/>, as in Spring, Ant and .NET.
  { after: `${QUOTE}(?:${IN_TAG})?value=(?=${QUOTED})`, before: /(?:name|key)=\\?["']$/i },
  // <entry key="password">…</entry>, Hadoop's <name> and <value>, and a property list's <key> and <string>.
  {
    after: String.raw`(?:${QUOTE}>(?:\s{0,80}<value>)?|</(?:name|key|param-name)>\s{0,80}<(?:value|string|param-value)>)(?<value>[^<\r\n]{1,256})(?=</)`,
    before: /(?:(?:name|key)=\\?["']|name>|key>)$/i,
    ambiguous: true,
  },
  // <dbPassword>…</dbPassword>
  {
    after: String.raw`(?: [^<>]{0,100})?>\s{0,80}(?:<!\[CDATA\[)?(?<value>[^<\s\]]{1,256})(?=(?:\]\]>)?\s{0,80}</)`,
    before: /<(?:\w+:)?$/,
  },
  // A list of {name, value} in YAML, JSON or HCL, as in Kubernetes.
  {
    after: String.raw`(?:${QUOTE})?,?\s{0,80}(?:${QUOTE})?(?:Parameter)?value(?:${QUOTE})? {0,8}[:=] {0,8}(?=${VALUE})`,
    before: /(?:name|key)\\?["']? *[:=] *\\?["']?$/i,
  },
  // Terraform's variable "password" { default = "…" }
  { after: String.raw`" ?\{[^{}]{0,200}?\b(?:default|value) {0,20}= {0,8}(?=${QUOTED})`, before: /"$/ },
  // setProperty("db.password", "…"), define('DB_PASSWORD', '…'), and a look-up's default.
  {
    after: String.raw`${QUOTE}(?:,\s{0,40}(?:default ?= ?)?|[)\]] ?(?:\|\||\?\?|or) )(?=${QUOTED})`,
    before: /[([,{] ?\\?["']$/,
    ambiguous: true,
  },
  // setPassword("…"), and process.env.PASSWORD || "…"
  { after: String.raw`(?:\(| (?:\|\||\?\?) )(?=${QUOTED})`, ambiguous: true },
  // A typed declaration: password: string = "…", var password string = "…", char password[] = "…"
  {
    after: String.raw`(?:\??: ?[\w&'.<>[\]|? ]{1,40}?| (?:As )?(?:string|text|n?varchar(?:\(\w{1,4}\))?)|\[\d{0,4}\]) ?:?= ?(?:\w{1,20}\()?(?=${QUOTED})`,
  },
  // A YAML block scalar, and a string in triple quotes.
  { after: String.raw`(?:: [|>][+-]?\r?\n {1,40}| ?= ?(?:"{3}|'{3})\s?)(?=${VALUE})`, ambiguous: true },
];

/** Directives whose value follows a space: Redis and OpenLDAP. */
const DIRECTIVE = `(?:requirepass|masterauth|rootpw|bindpw) {1,8}(?=${VALUE})`;

function identifierAt({ input, index, groups }: RegExpExecArray): { lead: string; name: string } {
  const before = input.slice(Math.max(0, index - 120), index);
  const start = before.split(/[^\w.-]/).pop() ?? "";
  return { lead: before.slice(0, before.length - start.length), name: start + groups?.name };
}

/** In code, a name is often paired with another name, which says what it is. */
const isName = (value: string): boolean => /^[\w.-]*(?:password|passwd|secret|token)[_-]?\d?$/i.test(value);

/** Far quicker to search for than the full names, which are checked only on a match. */
const LAST_WORD = "pass(?:word|wd|phrase|code|wort)?|pwd?|secret|token|key(?:[_-]?base)?|credentials?";
const ENDS_AS_PASSWORD = new RegExp(`(?:${PASSWORD})${NUMBERED}$`, "i");
const ENDS_AS_KEY = new RegExp(`(?:${KEY})${NUMBERED}$`, "i");

function ruleFor({ after, before, ambiguous }: Form): CredentialRule {
  return {
    kind: "a password or key",
    pattern: new RegExp(`(?<name>(?:${LAST_WORD})${NUMBERED})${after}`, "gi"),
    accept(value, match) {
      const { lead, name } = identifierAt(match);
      if (before?.test(lead) === false || HARMLESS_TOKEN.test(name)) return false;
      if (/^(?:OLD)?PWD$|^pass$/.test(name) || /\s/.test(value) || isName(value)) return false;
      if (ENDS_AS_KEY.test(name)) return looksLikeKey(value) || looksJumbled(value);
      if (!ENDS_AS_PASSWORD.test(name)) return false;
      if (looksJumbled(value)) return true;
      return ambiguous ? looksLikePassword(value) : value.length >= 4 && !isPlaceholder(value);
    },
  };
}

export const settingRules: CredentialRule[] = [
  ...FORMS.map(ruleFor),
  { kind: "a password", pattern: new RegExp(DIRECTIVE, "giu"), accept: looksLikePassword },
  // The value comes first: <add value="…" key="Password"/>
  {
    kind: "a password",
    pattern:
      /\svalue=["'](?<value>[^"'\s]{4,256})(?=["']\s{1,40}(?:name|key)=["'][\w.:-]{0,80}password["'])/gi,
    accept: (value) => !isPlaceholder(value),
  },
  // A line of .pgpass: host:port:database:user:password
  {
    kind: "a password",
    pattern:
      /(?<!\S)[\w.*-]{1,253}:(?:\d{4,5}|\*):[A-Za-z_*][\w-]{0,62}:[A-Za-z_*][\w.@-]{0,62}:(?<value>[^\s:]{6,256})(?!\S)/g,
    clue: /:(?:\d{4,5}|\*):/,
    accept: looksLikePassword,
  },
];
