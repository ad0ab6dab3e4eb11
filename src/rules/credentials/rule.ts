/**
 * One way in which a credential is written. To stay linear in time, a pattern bounds every repetition
 * that something must follow, and leaves finer judgement to `accept`.
 */
export interface CredentialRule {
  /** As a refusal names it: "a GitHub token". */
  kind: string;
  /** Global. The credential is the group named `value`, which ends the match, or else the whole match. */
  pattern: RegExp;
  accept(value: string, match: RegExpExecArray): boolean;
}

export interface Finding {
  kind: string;
  start: number;
  end: number;
}
