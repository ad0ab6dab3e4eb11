import { z } from "zod";
import { AskKind, kindFields, sharedFields } from "./ask-request.ts";
import { ASK_STATUSES } from "./ask-statuses.ts";
import { AskRoute, Vote } from "./route.ts";
import { Offer } from "./standing-approval.ts";
import { ToolRule } from "./tool-policy.ts";
import { AnyJson, Author, Door, Name, Named, PageQuery, TaskId, Time } from "./values.ts";

export const AskStatus = z.enum(ASK_STATUSES);
export type AskStatus = z.infer<typeof AskStatus>;

export const CancelReason = z.enum([
  "withdrawn",
  "by_member",
  "steered",
  "replaced",
  "session_ended",
  "task_completed",
  "task_cancelled",
  "agent_revoked",
  "review_refused",
  "restored",
]);
export type CancelReason = z.infer<typeof CancelReason>;

export const Delivery = z.enum(["unconfirmed", "consumed", "interrupted"]);
export type Delivery = z.infer<typeof Delivery>;

export const AskAction = z.enum([
  "answer",
  "skip",
  "approve",
  "reject",
  "provide",
  "acknowledge",
  "cancel",
  "steer",
  "review",
  "undo",
  "revoke",
  "reassign",
]);
export type AskAction = z.infer<typeof AskAction>;

export const Answer = z.object({
  selected: z.array(z.string()).optional(),
  labels: z.array(z.string()).optional(),
  text: z.string().optional(),
  skipped: z.boolean().optional(),
});
export type Answer = z.infer<typeof Answer>;

const Answers = z.record(z.string(), Answer);

export const Outcome = z
  .object({
    at: Time,
    by: Author.nullable().meta({ description: "Null when nobody acted, as in an expiry." }),
    via: Door.nullable(),
    answers: Answers.optional(),
    comment: z.string().optional(),
    text: z.string().optional(),
    arguments: AnyJson.optional().meta({ description: "Of an approved call: the ones to run." }),
    edited: z.boolean().optional(),
    approvers: z
      .array(Author)
      .optional()
      .meta({ description: "Of a routed call: all whose approvals counted." }),
    askedBack: z.boolean().optional().meta({ description: "`message` asks for an explanation." }),
    rule: ToolRule.optional().meta({ description: "The rule that denied the call." }),
    standing: z.string().optional().meta({ description: "The id of the standing approval that covered it." }),
    remembered: z.string().optional().meta({ description: "The id of the standing approval that it made." }),
    grounds: z.string().optional().meta({ description: "That rule or standing approval, in plain words." }),
    reason: CancelReason.optional(),
    message: z.string().optional(),
    summary: z.string().meta({ description: "Plain text, ready to hand to a model as the tool's result." }),
    digest: z.string().meta({ description: "Returned in the receipt." }),
  })
  .meta({ id: "Outcome" });
export type Outcome = z.infer<typeof Outcome>;

export const HeldAnswer = z
  .object({
    state: z.enum(["held", "refused", "lapsed"]).meta({
      description: "`lapsed`: the ask closed, or its author lost access, before anyone reviewed it.",
    }),
    at: Time,
    by: Author,
    via: Door,
    skipped: z.boolean(),
    answers: Answers.optional(),
    text: z.string().optional(),
    comment: z.string().optional(),
  })
  .meta({ id: "HeldAnswer", description: "Shown only to admins and its author." });
export type HeldAnswer = z.infer<typeof HeldAnswer>;

export const CallResult = z
  .object({ ok: z.boolean(), summary: z.string().nullable(), at: Time })
  .meta({ id: "CallResult", description: "How the approved call went, as its agent reported." });
export type CallResult = z.infer<typeof CallResult>;

const common = {
  ...sharedFields,
  id: z.string(),
  url: z.string(),
  version: z.number().int(),
  status: AskStatus,
  agent: Named,
  session: Named.extend({ title: z.string().nullable() }),
  task: z.string().nullable(),
  createdAt: Time,
  expiresAt: Time.nullable(),
  delivery: Delivery.nullable(),
  outcome: Outcome.nullable(),
  held: z.enum(["ask", "answer"]).nullable(),
  heldAnswer: HeldAnswer.optional(),
  actions: z
    .array(AskAction)
    .optional()
    .meta({ description: "For a member: what they may do to it now, through this door." }),
  undoable: z
    .object({ by: Author, until: Time, status: AskStatus, edited: z.boolean().optional() })
    .optional()
    .meta({ description: "For a member: a decision that takes effect at `until`, unless it is undone." }),
  undone: Outcome.pick({ answers: true, text: true, comment: true, arguments: true })
    .optional()
    .meta({ description: "Only in the reply to an undo: what the decision said, for its author to reuse." }),
  route: AskRoute.optional(),
  votes: z.array(Vote).optional().meta({ description: "Of a routed call: the approvals so far." }),
  follows: z.string().optional().meta({ description: "The ask on which a person asked back." }),
  askedBack: z.object({ by: Author, text: z.string() }).optional().meta({ description: "What they asked." }),
  revokedAt: Time.optional().meta({ description: "When its approval was revoked. It cannot be claimed." }),
  redacted: z.boolean().meta({ description: "Its content was erased, or is withheld from this reader." }),
  warnings: z.array(z.string()).meta({ description: "Each field of the request that was ignored." }),
};

const Work = z.object({
  branch: z.string().nullable(),
  saved: z.boolean().nullable().meta({ description: "Null until the run's supervisor reports." }),
});

export const Ask = z
  .discriminatedUnion("kind", [
    z.object({ ...kindFields.question, ...common }),
    z.object({
      ...kindFields.approval,
      ...common,
      offers: z.array(Offer).optional().meta({ description: "While it is pending: what can be remembered." }),
      result: CallResult.optional(),
    }),
    z.object({ ...kindFields.assist, ...common, work: Work }),
    z.object({ ...kindFields.secret, ...common }),
    z.object({ ...kindFields.note, ...common }),
  ])
  .meta({ id: "Ask" });
export type Ask = z.infer<typeof Ask>;
export type AskOf<Kind extends AskKind> = Extract<Ask, { kind: Kind }>;

export const AskQuery = PageQuery.extend({
  status: AskStatus.optional(),
  kind: AskKind.optional(),
  mine: z
    .stringbool()
    .optional()
    .meta({ description: "Only those that are the calling member's to decide." }),
  task: TaskId.optional(),
  session: Name.optional().meta({
    description: "A session's name. Names are each agent's own, so a member may get several agents' asks.",
  }),
  sessionId: z.string().optional(),
  agentId: z.string().optional(),
});
export type AskQuery = z.infer<typeof AskQuery>;
