import { invalid } from "../../contract/errors.ts";
import { optionalText } from "./coerce.ts";
import type { Field } from "./fields.ts";

/** Gives each item of a list its own id, or one made from its position that no other item has. */
export function idsFor(given: readonly Field[], prefix: string): unknown[] {
  const ids = given.map(optionalText);
  const taken = new Set<unknown>();
  given.forEach(({ written }, at) => {
    if (ids[at] === undefined) return;
    if (taken.has(ids[at])) throw invalid(written, "This id is used twice. Give each its own id, or none.");
    taken.add(ids[at]);
  });
  return ids.map((id, at) => {
    if (id !== undefined) return id;
    let made = `${prefix}${at + 1}`;
    for (let attempt = 2; taken.has(made); attempt++) made = `${prefix}${at + 1}_${attempt}`;
    return made;
  });
}
