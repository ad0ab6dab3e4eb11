import type { Json } from "../../contract/values.ts";
import { isObject } from "../is-object.ts";

export type JsonObject = { [key: string]: Json };

export const isJsonObject = (value: unknown): value is JsonObject => isObject(value);

/** A name such as `constructor` is a key like any other. */
export const own = (value: Json | undefined, key: string): Json | undefined =>
  isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;

/** What a `$ref` such as `#/$defs/Address` points at. Nothing outside the schema is ever fetched. */
export function resolveRef(root: Json, ref: Json | undefined): Json | undefined {
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
  let target: Json | undefined = root;
  for (const part of ref.split("/").slice(1)) {
    const key = part.replaceAll("~1", "/").replaceAll("~0", "~");
    target = Array.isArray(target) && /^\d+$/.test(key) ? target[Number(key)] : own(target, key);
  }
  return target;
}
