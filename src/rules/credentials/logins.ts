// Credentials known by their place in a URL, a header, a statement or a command.
import type { CredentialRule } from "./rule.ts";
import { isPlaceholder, looksRandom } from "./values.ts";

function isBasicLogin(value: string): boolean {
  try {
    return /^[!-9;-~]*:[ -~]+$/.test(atob(value));
  } catch {
    return false;
  }
}

const isGiven = (value: string) => !isPlaceholder(value);

export const loginRules: CredentialRule[] = [
  {
    kind: "a URL with a password",
    pattern: /:\/\/[^\s:/?#"'<>]{0,256}:(?<value>[^\s/?#"'`]{1,512})(?=@[\w[])/g,
    accept: isGiven,
  },
  // Sentry's addresses hold a key that is meant to be public.
  {
    kind: "a URL with a token",
    pattern: /:\/\/(?<value>[\w-]{20,256})(?=@(?![\w.]{0,40}sentry))/g,
    accept: looksRandom,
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
