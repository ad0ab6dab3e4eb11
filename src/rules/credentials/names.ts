// The names that credentials go by, and the value that follows one.

export const PASSWORD = [
  "pass(?:word|wd|phrase|code|wort)|pwd|(?<=[_.-]|db|pg|root|admin)p(?:ass|w)",
  // Alone, it is a password only where no sentence leads up to it, as in "all tests pass: 12".
  String.raw`(?<![a-z])pass(?==)|(?<![a-z] ?)pass|(?<=user(?:name)?:? \S{1,40} )pass`,
  "contraseña|mot de passe|пароль|パスワード|密码",
].join("|");

export const KEY = [
  "secret(?:[_-]?key[_-]?base)?|token|credentials?|_auth",
  "(?:api|access|secret|private|signing|encryption|master|account|license|auth|app|service[_-]?role)[ _-]?key",
].join("|");

/** One of several: `DB_PASSWORD_2`. */
export const NUMBERED = String.raw`(?:[_.-]?\d{1,3})?`;

export const QUOTED = String.raw`(?<quote>\\?["'\x60“‘])(?<quoted>(?:(?!\k<quote>)[^\r\n”’]){1,256})(?=\k<quote>|[”’])`;
const BARE = String.raw`["'\x60]?(?<bare>[^\s"'\x60]{1,128})`;
export const VALUE = `(?:${QUOTED}|${BARE})`;

/** The identifier whose last word the match begins with. */
export function nameOf({ input, index, 0: matched }: RegExpExecArray): string {
  const before =
    input
      .slice(Math.max(0, index - 40), index)
      .split(/[^\w.-]/)
      .pop() ?? "";
  return before + (/^[\w-]*/.exec(matched)?.[0] ?? "");
}

export const isQuoted = (match: RegExpExecArray) => match.groups?.quoted !== undefined;

/** Whether this is configuration, where any word is a value, and not a sentence or code. */
export function isSetting(value: string, match: RegExpExecArray): boolean {
  if (isQuoted(match) || (match.groups?.sign === "=" && !/\s/.test(match[0]))) return true;
  const after = match.index + match[0].length + value.length;
  return (
    /^[ \t]*(?:[\r\n]|$)/.test(match.input.slice(after, after + 8)) && !/(?:ed|ing|ly|able)$/.test(value)
  );
}

/** Tokens that open nothing: a list's cursor, a retry's key, a parser's or a model's unit of text. */
export const HARMLESS_TOKEN =
  /(?:page|next|continuation|cursor|sync|idempotency|max|eos|bos|pad|stop|design)[_-]?token$/i;
