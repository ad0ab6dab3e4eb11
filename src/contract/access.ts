import { z } from "zod";
import { limits } from "./limits.ts";
import { ToolPolicy } from "./tool-policy.ts";
import { DisplayName, Name, PageQuery, Time } from "./values.ts";
import { DefaultDeadline } from "./workspace.ts";

export const Role = z.enum(["owner", "admin", "member"]);
export type Role = z.infer<typeof Role>;

/** Each scope includes the ones before it. */
export const Scope = z.enum(["read", "answer", "approve", "admin"]);
export type Scope = z.infer<typeof Scope>;

export const DEFAULT_UNDO_SECONDS = 3;

const UndoTime = z
  .number()
  .int()
  .min(0)
  .max(limits.undoSeconds)
  .meta({ description: "How long the pages let them undo a decision. 0 turns that off." });

export const Member = z
  .object({
    id: z.string(),
    name: z.string(),
    role: Role,
    undoSeconds: UndoTime,
    createdAt: Time,
    removedAt: Time.nullable(),
  })
  .meta({ id: "Member" });
export type Member = z.infer<typeof Member>;

export const MemberQuery = PageQuery.extend({ include: z.enum(["removed"]).optional() });
export type MemberQuery = z.infer<typeof MemberQuery>;

const GivenRole = Role.exclude(["owner"]);

export const MemberInput = z.strictObject({ name: DisplayName, role: GivenRole.default("member") });
export type MemberInput = z.infer<typeof MemberInput>;

export const MemberChange = z.strictObject({
  name: DisplayName.optional(),
  role: GivenRole.optional(),
  undoSeconds: UndoTime.optional(),
});
export type MemberChange = z.infer<typeof MemberChange>;

export const MemberRemoval = z.object({
  agents: z
    .enum(["keep", "transfer", "revoke"])
    .default("keep")
    .meta({ description: "What becomes of the agents that they operate. Only `revoke` stops their keys." }),
  to: z.string().optional().meta({ description: "With `transfer`: the member who takes them over." }),
});
export type MemberRemoval = z.infer<typeof MemberRemoval>;

/** An invitation, or a link for another device, without its code. */
export const SignInLink = z
  .object({ id: z.string(), memberId: z.string(), createdAt: Time.nullable(), expiresAt: Time })
  .meta({ id: "SignInLink" });
export type SignInLink = z.infer<typeof SignInLink>;

export const SignInLinkInput = z.strictObject({
  revokeOthers: z.boolean().optional().meta({ description: "Stops the member's earlier links." }),
});
export type SignInLinkInput = z.infer<typeof SignInLinkInput>;

export const SignInLinkQuery = PageQuery.extend({ memberId: z.string().optional() });
export type SignInLinkQuery = z.infer<typeof SignInLinkQuery>;

export const SetupInput = z.strictObject({
  token: z.string(),
  name: DisplayName.optional().meta({
    description: "Needed to create the owner. One who exists keeps theirs.",
  }),
});
export type SetupInput = z.infer<typeof SetupInput>;

export const TokenInput = z.strictObject({ scope: Scope.default("answer"), label: DisplayName.optional() });
export type TokenInput = z.infer<typeof TokenInput>;

export const SignInInput = TokenInput.extend({ code: z.string() });
export type SignInInput = z.infer<typeof SignInInput>;

export const KeyInput = z.strictObject({ label: DisplayName.optional() });

/** An agent's key or guest key, a member's token or a signed-in browser, without its secret. */
export const Credential = z
  .object({
    id: z.string(),
    kind: z.enum(["key", "token", "browser", "embed", "guest"]),
    scope: Scope.nullable(),
    label: z.string().nullable(),
    lastChars: z.string().nullable().meta({ description: "How its secret ends. Null if 0.1.0 made it." }),
    createdAt: Time,
    lastUsedAt: Time.nullable().meta({ description: "Up to five minutes behind." }),
    expiresAt: Time.nullable(),
  })
  .meta({ id: "Credential" });
export type Credential = z.infer<typeof Credential>;

export const ReviewMode = z.enum(["none", "questions", "answers", "both"]);
export type ReviewMode = z.infer<typeof ReviewMode>;

const agentSettings = {
  name: DisplayName,
  responders: z.array(z.string()).max(50).meta({ description: "Member ids." }),
  groups: z
    .array(Name)
    .max(50)
    .meta({ description: "The names of the groups that its own routes may name." }),
  mayAnswerChildren: z.boolean(),
  review: ReviewMode,
  questionsEnabled: z.boolean(),
  defaultExpiresIn: DefaultDeadline,
  toolPolicy: ToolPolicy,
};

export const Agent = z
  .object({
    id: z.string(),
    ...agentSettings,
    operatorId: z.string(),
    createdAt: Time,
    revokedAt: Time.nullable(),
  })
  .meta({ id: "Agent" });
export type Agent = z.infer<typeof Agent>;

export const AgentQuery = PageQuery.extend({
  operatorId: z.string().optional(),
  include: z.enum(["revoked"]).optional(),
});
export type AgentQuery = z.infer<typeof AgentQuery>;

export const AgentChange = z.strictObject({ ...agentSettings, operatorId: z.string() }).partial();
export type AgentChange = z.infer<typeof AgentChange>;

export const AgentInput = z.strictObject(agentSettings).partial().required({ name: true });
export type AgentInput = z.infer<typeof AgentInput>;

/** The caller: a member with the token's scope, or an agent with its tool policy. */
export const Me = z
  .discriminatedUnion("type", [
    z.object({ type: z.literal("member"), member: Member, scope: Scope }),
    z.object({ type: z.literal("agent"), agent: Agent }),
  ])
  .meta({ id: "Me" });
export type Me = z.infer<typeof Me>;
