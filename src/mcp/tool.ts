import type { Tool as Listing } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Ask } from "../contract/ask.ts";
import { MCP_WAIT_SECONDS } from "../contract/mcp.ts";
import { Name, TaskId } from "../contract/values.ts";
import type { Call } from "./call.ts";

export interface Reply {
  status: string;
  /** Everything that the model needs. Some clients show it nothing else. */
  message: string;
  /** The ask that the reply is about. */
  ask?: Ask;
  /** What was ignored or changed in the input. Default: the ask's. */
  warnings?: string[];
  facts?: Record<string, unknown>;
}

export interface Tool {
  name: string;
  title: string;
  description: string;
  /** What the model is shown. What it sends is repaired, and not held to this. */
  input: z.ZodRawShape;
  readOnly?: boolean;
  run(call: Call): Promise<Reply>;
}

export const described = <Schema extends z.ZodType>(schema: Schema, description: string) =>
  schema.meta({ ...schema.meta(), id: undefined, description });

const sessionField = described(
  Name,
  "Leave this out, unless you were given a session name. News reaches you through it.",
).optional();

export const taskField = described(
  TaskId,
  "The id of the piece of work, such as PROJ-123. Leave it out unless you were given one.",
).optional();

export const waitField = described(
  z.number().min(0).max(MCP_WAIT_SECONDS),
  `Seconds to wait before returning \`pending\`. Default: ${MCP_WAIT_SECONDS}.`,
).optional();

export function listing({ name, title, description, input, readOnly = false }: Tool): Listing {
  const shape = z.object({ ...input, session: sessionField });
  const { $schema: _dialect, ...schema } = z.toJSONSchema(shape, { io: "input" });
  return {
    name,
    title,
    description,
    inputSchema: schema as Listing["inputSchema"],
    annotations: { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false },
  };
}
