import { limits } from "../contract/limits.ts";
import type { Json } from "../contract/values.ts";

/** What helps a person read and edit a tool's calls. Either is left off if the server would refuse it. */
export interface ToolDetails {
  /** A name for people, shown beside the real one. */
  title?: string;
  /** The JSON Schema of its arguments, or a Standard JSON Schema such as Zod's. */
  schema?: object | Json;
}

interface StandardSchema {
  "~standard"?: { jsonSchema?: { input(options: { target: string }): unknown } };
}

/** A request's body holds the schema two levels down. */
const DEEPEST = limits.jsonDepth - 2;

const depthOf = (value: unknown): number =>
  typeof value === "object" && value !== null ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

function jsonSchemaOf(schema: object): { [key: string]: Json } | undefined {
  try {
    const standard = (schema as StandardSchema)["~standard"];
    const text = JSON.stringify(standard ? standard.jsonSchema?.input({ target: "draft-2020-12" }) : schema);
    if (!text?.startsWith("{") || new TextEncoder().encode(text).length > limits.schemaBytes)
      return undefined;
    const copy = JSON.parse(text);
    return depthOf(copy) <= DEEPEST ? copy : undefined;
  } catch {
    // It has a cycle, or a type that JSON Schema cannot say. The call can be approved without it.
    return undefined;
  }
}

export function sendableDetails({ title, schema }: ToolDetails) {
  return {
    title: title && title.length <= limits.labelChars ? title : undefined,
    schema: typeof schema === "object" && schema ? jsonSchemaOf(schema) : undefined,
  };
}
