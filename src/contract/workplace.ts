import { z } from "zod";
import { limits } from "./limits.ts";
import { chars } from "./values.ts";

const Part = chars(limits.titleChars).optional();

export const Workplace = z
  .object({ repository: Part, branch: Part, machine: Part, folder: Part })
  .meta({ id: "Workplace", description: "Where a coding agent is working. Credentials are masked." });
export type Workplace = z.infer<typeof Workplace>;

export const Conversation = z
  .object({ lastPrompt: z.string().optional(), lastMessage: z.string().optional() })
  .meta({
    id: "Conversation",
    description:
      `What the person and the agent last said, each cut to its last ${limits.conversationChars} ` +
      "characters, with credentials masked. It is no part of a task's record.",
  });
export type Conversation = z.infer<typeof Conversation>;
