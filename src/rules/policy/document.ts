import { invalid, invalidFields, Problem, parse } from "../../contract/errors.ts";
import { ToolPolicy } from "../../contract/tool-policy.ts";
import type { Json } from "../../contract/values.ts";
import { isObject } from "../is-object.ts";

/** Rules are numbered from 1 wherever a person reads of them. */
function placeOf(path: string): string {
  const [index, ...rest] = path.split(".");
  if (!index) return "The policy";
  const field = rest.join(".").replace(/^when\.(\d+)\.?/, (_, at) => `condition ${Number(at) + 1} `);
  return `Rule ${Number(index) + 1}${field && `, ${field.trim()}`}`;
}

/** A policy that a person wrote as JSON: a list of rules, or an object of the API's that holds one. */
export function readPolicyDocument(document: unknown): { rules: ToolPolicy; version?: string } {
  const given = document as Json | undefined;
  const list = isObject(given) ? (given.rules ?? given.toolPolicy) : given;
  if (!Array.isArray(list))
    throw invalid(
      "",
      'A policy is a list of rules, such as [{"tool": "Read", "verdict": "allow"}]. Write [] for none.',
    );
  const version = isObject(given) && typeof given.version === "string" ? given.version : undefined;
  try {
    return { rules: parse(ToolPolicy, list), version };
  } catch (problem) {
    if (!(problem instanceof Problem && problem.body.errors)) throw problem;
    throw invalidFields(
      problem.body.errors.map(({ path, message }) => ({ path: "", message: `${placeOf(path)}: ${message}` })),
    );
  }
}
