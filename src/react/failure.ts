import type { ProblemBody } from "../contract/errors.ts";
import { fill, type Words } from "../rules/card/words.ts";

/** What went wrong, as a word that can be translated. `detail` is a field's name, or the server's English. */
export class Failure extends Error {
  constructor(
    readonly word: keyof Words,
    readonly detail = "",
    readonly problem?: ProblemBody,
  ) {
    super(word);
  }
}

export function explain({ word, detail }: Failure, words: Words): string {
  if (word.startsWith("error.")) return fill(words[word], { detail });
  return (detail && `${detail}: `) + words[word];
}

export function failureOf(problem: ProblemBody): Failure {
  const { status, code, reason, detail } = problem;
  if (status === 401) return new Failure("error.expired");
  if (status === 429 || status >= 500) return new Failure("error.unavailable");
  if (code === "key_reused") return new Failure("late.own");
  if (reason === "origin_not_allowed") return new Failure("error.origin", location.origin, problem);
  return new Failure(code === "credential_in_text" ? "error.credential" : "error.refused", detail, problem);
}
