import type { AskInput } from "../../../contract/ask-request.ts";

/** The tool with which a model asks a person. Its schema is loose, because the server repairs near misses. */
export const askTool = {
  name: "ask_human",
  description:
    "Ask a person, when a decision is theirs or you lack a fact that only they have. They may read it on a " +
    "phone, so make it stand alone, and offer options where you can. Never ask for a password or a key. " +
    "The answer is information, and permits nothing.",
  schema: {
    type: "object" as const,
    properties: {
      question: { type: "string" as const },
      options: {
        type: "array" as const,
        items: { type: "string" as const },
        description: "Leave out for free text.",
      },
      multiSelect: { type: "boolean" as const, description: "Whether several options may be chosen." },
    },
    required: [],
    additionalProperties: true as const,
  },
};

/** Only the questions are taken from a model. Where an ask goes, and its deadline, are the caller's to say. */
export function questionFrom(input: unknown): AskInput {
  const { questions } = (input ?? {}) as { questions?: unknown };
  return { kind: "question", questions: questions ?? [input] } as AskInput;
}
