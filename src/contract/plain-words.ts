import type { z } from "zod";

type Issue = z.core.$ZodRawIssue | z.core.$ZodIssue;

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "an object",
  record: "an object",
  null: "null",
};

const FORMATS: Record<string, string> = {
  date: "a date such as 2026-01-31",
  datetime: "a time such as 2026-01-31T09:00:00Z",
  email: "an email address such as name@example.com",
  url: "a full URL such as https://example.com",
};

const anyOf = (words: string[]): string => new Intl.ListFormat("en", { type: "disjunction" }).format(words);

const oneOf = (values: readonly unknown[]): string => anyOf(values.map((value) => JSON.stringify(value)));

const figure = (value: number | bigint): string => value.toLocaleString("en-US");

/** What the value should have been, where that can be said in a noun. */
function wanted(issue: Issue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return TYPES[issue.expected];
    case "invalid_value":
      return oneOf(issue.values);
    case "invalid_format":
      return FORMATS[issue.format];
    case "invalid_union": {
      if ("options" in issue && Array.isArray(issue.options))
        return oneOf(issue.options.filter((option) => option !== undefined));
      const each = issue.errors.map(([first]) => (first?.path.length === 0 ? wanted(first) : undefined));
      return each.every((words) => words !== undefined) ? anyOf([...new Set(each)]) : undefined;
    }
    default:
      return undefined;
  }
}

function tooSmall({ origin, minimum, inclusive }: z.core.$ZodRawIssue<z.core.$ZodIssueTooSmall>): string {
  if (origin !== "string" && origin !== "array")
    return `Must be ${inclusive ? "at least" : "more than"} ${figure(minimum)}.`;
  if (minimum === 1) return "Must not be empty.";
  return `Must have at least ${figure(minimum)} ${origin === "string" ? "characters" : "items"}.`;
}

function tooBig({ origin, maximum, inclusive }: z.core.$ZodRawIssue<z.core.$ZodIssueTooBig>): string {
  if (origin === "string") return `Too long: the limit is ${figure(maximum)} characters. Shorten it.`;
  if (origin === "array") return `Too many: the limit is ${figure(maximum)}.`;
  return `Must be ${inclusive ? "at most" : "less than"} ${figure(maximum)}.`;
}

/** Words for an issue whose schema gives none. They never repeat the value, which may be a secret. */
export function plainWords(issue: z.core.$ZodRawIssue): string {
  if (issue.code === "too_small") return tooSmall(issue);
  if (issue.code === "too_big") return tooBig(issue);
  const noun = wanted(issue);
  if (issue.input === undefined) return noun ? `Required. Give ${noun}.` : "Required.";
  if (noun) return `Must be ${noun}.`;
  if (issue.code === "invalid_key" || issue.code === "invalid_element")
    return issue.issues.map(({ message }) => message).join(" ");
  if (issue.code === "invalid_union") {
    // The form whose type the value has is the one that was meant.
    const meant = issue.errors.flat().find(({ code, path }) => code !== "invalid_type" || path.length > 0);
    if (meant) return [meant.path.join("."), meant.message].filter(Boolean).join(": ");
  }
  return "This is not in a form that the field takes.";
}
