import { z } from "zod";
import { GuestId } from "./guest.ts";
import { limits } from "./limits.ts";
import { Route } from "./route.ts";
import { bytes, chars, filled, jsonWithin, Name, TaskId } from "./values.ts";
import { Conversation, Workplace } from "./workplace.ts";

export const AskKind = z.enum(["question", "approval", "assist", "secret", "note"]);
export type AskKind = z.infer<typeof AskKind>;

export const Option = z
  .object({
    id: Name,
    label: filled(limits.labelChars),
    description: chars(limits.descriptionChars).optional(),
    recommended: z.boolean().default(false),
  })
  .meta({ id: "Option" });
export type Option = z.infer<typeof Option>;

export const Question = z
  .object({
    id: Name,
    header: chars(limits.headerChars).optional(),
    question: filled(limits.questionChars),
    type: z.enum(["text", "single", "multi"]),
    options: z.array(Option).max(limits.options).default([]),
    allowOther: z.boolean().default(true),
  })
  .meta({ id: "Question" });
export type Question = z.infer<typeof Question>;

export const ToolCall = z.object({
  name: Name,
  arguments: jsonWithin(limits.argumentsBytes),
  title: filled(limits.labelChars).optional().meta({ description: "For people, beside the real name." }),
  schema: jsonWithin(limits.schemaBytes)
    .optional()
    .meta({ description: "The JSON Schema of the arguments. It gives an edit its fields, and checks it." }),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const TriedCommand = z.object({
  command: filled(limits.questionChars),
  exitCode: z.number().int(),
  output: z.string().meta({ description: "Cut to its tail, with credentials masked." }),
});
export type TriedCommand = z.infer<typeof TriedCommand>;

const ExpiresIn = z
  .number()
  .min(1)
  .max(limits.deadlineSeconds)
  .meta({ description: "Seconds until the ask expires. An expiry is never an answer." });

/** What an ask of any kind may say. */
export const sharedFields = {
  context: bytes(limits.contextBytes).optional().meta({ description: "Markdown shown above the request." }),
  humanOnly: z.boolean().default(false).meta({ description: "No parent agent may answer it." }),
  bindToSession: z.boolean().default(false).meta({ description: "Close it when its session ends." }),
  metadata: jsonWithin(limits.metadataBytes).optional(),
  guest: GuestId.optional().meta({
    description:
      "A customer of your product. A question is theirs to answer, and an approval if a rule routes it to them.",
  }),
  workplace: Workplace.optional(),
  conversation: Conversation.optional(),
};

/** What each kind carries. An ask reads back with these fields. */
export const kindFields = {
  question: {
    kind: z.literal("question"),
    questions: z.array(Question).min(1).max(limits.questions),
    blocking: z.boolean().default(true),
    allowSkip: z.boolean().default(false),
    followUp: z.boolean().optional().meta({
      description:
        "The agent's turn is over, and a reply continues it. It blocks nothing, and may be skipped.",
    }),
    noDeadline: z.boolean().optional().meta({ description: "No default deadline applies to it." }),
    expiresIn: ExpiresIn.optional(),
  },
  approval: {
    kind: z.literal("approval"),
    tool: ToolCall,
    allowEdit: z.boolean().default(false),
    allowRemember: z
      .boolean()
      .optional()
      .meta({ description: "If false, no standing approval covers it or is made from it." }),
    blocksTask: z.boolean().optional().meta({
      description:
        "It outlives its session and blocks its task. The run that its decision resumes claims it.",
    }),
    expiresIn: ExpiresIn.optional(),
  },
  assist: {
    kind: z.literal("assist"),
    tried: z.array(TriedCommand).min(1).max(limits.triedCommands),
    needs: filled(limits.questionChars),
    unblocks: filled(limits.questionChars),
  },
  secret: {
    kind: z.literal("secret"),
    name: Name.meta({ description: "The environment variable that will hold the value." }),
    needs: filled(limits.questionChars),
  },
  note: {
    kind: z.literal("note"),
    text: filled(limits.questionChars),
    noteScope: z
      .enum(["agent", "session"])
      .optional()
      .meta({ description: "Whose last note it replaces. By default, the agent's." }),
  },
};

const placement = {
  session: Name.optional().meta({ description: "The session's name. An unknown name opens a session." }),
  sessionTitle: filled(limits.titleChars).optional().meta({ description: "Shown on the session's cards." }),
  task: TaskId.optional(),
};

const requestFields = { ...placement, route: Route.optional(), ...sharedFields };

/** An ask after repair: every default filled in, and every limit held. */
export const AskRequest = z.discriminatedUnion("kind", [
  z.object({ ...kindFields.question, ...requestFields }),
  z.object({ ...kindFields.approval, ...requestFields }),
  z.object({ ...kindFields.assist, ...requestFields }),
  z.object({ ...kindFields.secret, ...requestFields }),
  z.object({ ...kindFields.note, ...requestFields }),
]);
export type AskRequest = z.infer<typeof AskRequest>;

const OptionInput = z.union([z.string(), Option.partial({ id: true })]);

const QuestionInput = Question.partial({ id: true, type: true }).extend({
  options: z.array(OptionInput).max(limits.options).optional(),
});

const { questions: _questions, kind, ...questionSettings } = kindFields.question;
const questionFields = { kind: kind.optional(), ...questionSettings, ...requestFields };

/** What each kind of ask looks like as a caller writes it. The server also repairs near misses. */
const askInputs = {
  question: z.object({ ...QuestionInput.omit({ id: true }).shape, ...questionFields }),
  questions: z.object({ questions: z.array(QuestionInput).min(1).max(limits.questions), ...questionFields }),
  approval: AskRequest.options[1],
  assist: AskRequest.options[2],
  secret: AskRequest.options[3],
  note: AskRequest.options[4],
};

export const AskInput = z.union(Object.values(askInputs)).meta({ id: "AskInput" });
export type AskInput = z.input<typeof AskInput>;
