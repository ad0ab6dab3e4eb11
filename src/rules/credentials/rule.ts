/**
 * One way in which a credential is written. To stay linear in time, a pattern bounds every repetition
 * that something must follow, and leaves finer judgement to `accept`.
 */
export interface CredentialRule {
  /** As a refusal names it: "a GitHub token". */
  kind: string;
  /**
   * Global. The credential is the whole match, or a group named `value` that ends it, or a group that
   * follows it in a lookahead: `quoted` (after `quote`), or `bare`, which need hold only a word's start.
   */
  pattern: RegExp;
  /** For a pattern that could start anywhere: a part of every match that is far quicker to search for. */
  clue?: RegExp;
  accept(value: string, match: RegExpExecArray): boolean;
}

export interface Finding {
  kind: string;
  start: number;
  end: number;
}
