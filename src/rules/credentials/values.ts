// Whether the text that stands where a credential could stand is one.

const wordSet = (words: string) => new Set(words.trim().split(/\s+/));

/** What people write in a value's place to say something about it. */
const REMARKS = wordSet(`
  true false yes no none null nil undefined empty blank unset set n/a na tbd todo fixme ok okay fine good bad same
  new old default correct incorrect wrong right valid invalid weak strong long short required optional mandatory
  missing present absent unknown unchanged changed updated rotated reset expired revoked removed deleted hidden
  masked redacted omitted filtered encrypted hashed stored saved sent shared provided generated enabled disabled
  denied failed accepted rejected done pending later above below attached ask prompt auto always never on off
  string str text number int bool boolean any object value password passwd pass pwd passphrase token key
  apikey credential credentials changeme changeit placeholder example sample dummy fake env stdin file vault
  keychain keyring bitwarden lastpass 1password keepass doppler bearer basic include inherit read write email bcrypt scrypt`);

/** Words that make a phrase a sentence about the value. */
const PROSE = wordSet(`
  the a an is are was be in on at of to from for with as not no see ask use your my our its this that here must
  should will enter please same and or`);

const STAND_IN_WORD =
  /(?:^|[^a-z])(?:your|example|placeholder|redacted|dummy|change[_-]?me|replace[_-]?me|insert|here)(?![a-z0-9])/i;

/** A value that documentation would print: a run of one character, dots, or words such as "your-key". */
export function isFiller(value: string): boolean {
  return /([xX*•#0.])\1{7}|\.\.\.|…|EXAMPLE|^YOUR|HERE$/.test(value) || STAND_IN_WORD.test(value);
}

const REFERENCES = [
  /^\\?\$(?:[{(]|env:|[A-Z_][A-Z0-9_]*(?![a-z0-9$!#%&*])|[a-z_]+$|\d$)/, // $NAME, ${name}, $(command)
  /^(?:<.*>$|<[A-Za-z][\w-]*$|\[[\w -]*\]?$|\{\{|\{[\w.]*\}?$|#\{|%[\w(]\w*(?:%|\)s)?$|__\w+__$|\([A-Za-z]*$)/, // templates
  /^(?:~|\.{1,2})?\/[\w.-]{1,40}(?:\/|$)|^[A-Z]:\\|^[a-z][a-z0-9+]{1,15}:\/\/|^(?:arn|vault|env|file|ssm):/, // places
  /^[A-Za-z_][\w.:]{0,80}(?:\((?:\)|["'`]|$|[a-z_.]+[,)])|\[(?:["'`]|$|[A-Z_]+\]))/, // calls and look-ups
  /^[A-Za-z_]{1,40}(?:\??\.[A-Za-z_]{1,40}){1,8}!?$|^(?:process\.env|secrets|env|var)\.\w+$/, // property paths
  /^[A-Z]{1,40}(?:_[A-Z][A-Z0-9]{0,40}){1,8}(?:_\d)?$/, // the name of another variable
  /^(?:[a-z]{1,20}_?)?(?:password|Password|Token|Secret|Key)$|^[a-z_]{1,40}_(?:token|secret|key)$/, // or of a local
  /^(?:ask|ses|agt|mem)_[a-z0-9_]+$/, // our own ids
  /^\$(?:2[aby]|argon2i?d?|[156y]|scrypt|pbkdf2[\w-]*)\$/, // password hashes
];

/** A name for the value, a pointer to it or a remark on it, and not the value. */
export function isPlaceholder(value: string): boolean {
  if (!/[\p{L}\p{N}]/u.test(value) || /^(?:[xX*•]+|y+|z+)$|\*{3}/.test(value) || isFiller(value)) return true;
  if (REMARKS.has(value.toLowerCase())) return true;
  if (
    /\s/.test(value) &&
    value
      .toLowerCase()
      .split(/\s+/)
      .some((word) => PROSE.has(word))
  )
    return true;
  return REFERENCES.some((reference) => reference.test(value));
}

const TERMS = [
  /^(?:sha|md|aes|rsa|hmac|hs|rs|es|ed|argon|pbkdf|scram|base|utf|oauth|tls|ipv|fido|wpa|pkcs|x(?=\.?509))[a-z-]{0,5}\d{1,5}(?:[-/]?[a-z]{1,9}\d{0,3}){0,2}$/i,
  /^\d[\d.+-]{0,9}(?:[smhdkx]|ms|[km]b|(?:char|digit|byte|bit|day|hour|minute|month|year|week|word)[a-z-]{0,12})$/, // 12-character
  /^v?\d{1,4}(?:[./:-]\d{1,4}){1,5}(?:T[\d:.]{2,12}Z?)?$/, // versions and dates
  /^[A-Z]{2,10}-\d{1,6}$|^(?:PR|issue|[\w.-]{1,40}\/[\w.-]{1,40})?#\d{1,6}$/, // tickets
  /^\w{1,20}-(?:[a-z]{2,16}ed|aware|only|safe|compliant)$/, // 2FA-protected
  /^[\w.+-]{1,64}@[\w-]{1,64}(?:\.[a-z]{2,12}){1,3}$/, // e-mail addresses
  /^[\w./-]{1,80}\.(?:env|json|ya?ml|toml|txt|md|pem|conf|ini|[jt]sx?|py|sh)(?::\d{1,5})?$|^\.env/, // files
  /^[a-z][a-z0-9-]{0,30}(?:\/[\w.-]{1,30}){1,8}$/, // paths in a secret store
];

/** A generated password may start like a cipher's name, but keeps changing case. */
const isTerm = (value: string): boolean =>
  TERMS.some((term) => term.test(value)) &&
  !(
    /^\w{12,}$/.test(value) &&
    /[a-z]/.test(value) &&
    /.[A-Z]/.test(value) &&
    !/(?:sha|md|aes|rsa|hmac)\d*$/i.test(value)
  );

/** In a sentence, only a word that no language has is taken for a password. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 6 || isPlaceholder(value) || isTerm(value)) return false;
  if (/^\d+$/.test(value) || /^[a-z]+(?:-[a-z]+){3,}$/.test(value))
    return !/-(?:the|of|in|to|a)-/.test(value);
  return (/[A-Za-z]/.test(value) && /\d|[A-Za-z][!@#$%^&*+=~]+[A-Za-z]/.test(value)) || looksRandom(value);
}

/** Whether a machine made it: it has a long run that keeps changing between cases and digits. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || isPlaceholder(value)) return false;
  if (/^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(value)) return true;
  return (value.match(/[A-Za-z0-9+/]{10,}/g) ?? []).some((run) => {
    const digitsInside = run.match(/\d[A-Za-z]/g)?.length ?? 0;
    const capitalsInside = run.match(/[a-z][A-Z]/g)?.length ?? 0;
    return digitsInside >= 2 || (run.length >= 16 && (digitsInside + capitalsInside) * 6 >= run.length);
  });
}

/** Letters in no order, as one generated password in fourteen is. A name in camel case is made of words. */
export function looksJumbled(value: string): boolean {
  if (!/^[A-Za-z]{12,}$/.test(value) || !/[a-z]/.test(value) || !/.[A-Z]/.test(value) || isPlaceholder(value))
    return false;
  const words = value.match(/[A-Z]?[a-z]{2,}/g) ?? [];
  const spelt = words.filter((word) => /[aeiouy]/i.test(word) && !/[^aeiouy]{5}|q[^u]/i.test(word));
  return spelt.join("").length < value.length - 3 || value.length / (words.length || 1) < 3.5;
}

/** Beside a key's name, a word with separators in it is more often the name of a stored secret. */
export function looksLikeKey(value: string): boolean {
  return (
    looksRandom(value) || (/^[^\s_./:-]{7,}$/.test(value) && /\D/.test(value) && looksLikePassword(value))
  );
}
