import { z } from "zod";
import { isBlank } from "./blank.ts";
import { compactJson } from "./compact-json.ts";
import { limits } from "./limits.ts";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** Any JSON value, passed through untouched: parsing it again could drop keys such as `__proto__`. */
export const AnyJson = z.unknown().meta({ description: "Any JSON value." }) as z.ZodType<Json, Json>;

export const Time = z.string().meta({ format: "date-time" });

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** Limits count what a reader would call characters, so an emoji is one and not two. */
function fits(text: string, max: number): boolean {
  return text.length <= max || (text.length <= 2 * max && [...text].length <= max);
}

const count = (value: number) => value.toLocaleString("en-US");

export { isBlank };

export function chars(max: number) {
  return z
    .string()
    .refine((text) => fits(text, max), `Too long: the limit is ${max} characters. Shorten it.`)
    .meta({ maxLength: max });
}

export function filled(max: number) {
  return chars(max)
    .refine((text) => !isBlank(text), "Must not be blank.")
    .meta({ maxLength: max, minLength: 1 });
}

/** Worded only when it is needed, since the first number that a process formats takes 25 ms. */
const tooBig = (max: number) => ({
  error: () => `Too large: the limit is ${max / 1024} KiB (${count(max)} bytes). Send less.`,
});

export function bytes(max: number) {
  return z.string().refine((text) => text.length * 3 <= max || byteLength(text) <= max, tooBig(max));
}

export function jsonWithin(max: number) {
  return AnyJson.refine((value) => value !== undefined, "Required.").refine(
    (value) => byteLength(compactJson(value) ?? "") <= max,
    tooBig(max),
  );
}

function oneLine(max: number) {
  return filled(max)
    .refine(
      (text) => text.isWellFormed() && !/\p{Cc}/u.test(text),
      "Must be one line of text, without control characters.",
    )
    .meta({ maxLength: max, minLength: 1 });
}

/** A caller's own identifier, such as a session name or an idempotency key. */
export const Name = oneLine(limits.nameChars);
export const DisplayName = oneLine(limits.displayNameChars);

export const TaskId = Name.refine(
  // A URL parser removes these segments however they are encoded, so no path could name them.
  (id) => id !== "." && id !== "..",
  'A task id cannot be "." or "..".',
).meta({ maxLength: limits.nameChars, examples: ["PROJ-123", "org/repo#7"] });

export const PersonText = filled(limits.personTextChars);

export const Named = z.object({ id: z.string(), name: z.string() });
export type Named = z.infer<typeof Named>;

/** Who did something. */
export const Author = Named.extend({ type: z.enum(["member", "agent", "guest"]) }).meta({ id: "Author" });
export type Author = z.infer<typeof Author>;

/** The way by which an act reached Holdpoint. The CLI and the SDK use `api`. */
export const Door = z.enum(["web", "api", "mcp", "telegram", "slack"]);
export type Door = z.infer<typeof Door>;

export const PageQuery = z.object({
  cursor: z.string().max(1024).optional(),
  limit: z.coerce.number().int().min(1).max(limits.pageSize).default(limits.defaultPageSize),
});
export type PageQuery = z.infer<typeof PageQuery>;

export const WaitQuery = z.object({
  wait: z.coerce
    .number()
    .min(0)
    .default(0)
    .meta({ description: `Seconds to wait. More than ${limits.waitSeconds} is shortened.` }),
});

export interface Page<Item> {
  items: Item[];
  next: string | null;
  warnings?: string[];
}

export const ListWarnings = z
  .array(z.string())
  .optional()
  .meta({ description: "Present if the request had query parameters that this list does not take." });

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().nullable(), warnings: ListWarnings });
}
