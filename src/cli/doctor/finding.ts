/** One thing that `doctor` looked at. Only a problem makes it fail. */
export interface Finding {
  status: "ok" | "warning" | "problem";
  /** For scripts: the kind of check, such as `key` or `hooks_disabled`. */
  check: string;
  message: string;
  /** How to mend it. */
  fix?: string;
}

export const ok = (check: string, message: string): Finding => ({ status: "ok", check, message });

const fault =
  (status: Finding["status"]) =>
  (check: string, message: string, fix: string): Finding => ({ status, check, message, fix });

export const warning = fault("warning");
export const problem = fault("problem");
