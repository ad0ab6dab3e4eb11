import { z } from "zod";
import { limits } from "./limits.ts";
import { Author, DisplayName, Door, Name, Named, Time } from "./values.ts";

export const GROUP_PREFIX = "group:";
/** In a rule's route: the guest whom the ask names. */
export const GUEST = "guest";

const Addressee = Name.refine(
  (name) => /^(mem_\w+$|group:\S|guest$)/i.test(name),
  'Give a member\'s id, such as "mem_…", a group, such as "group:finance", or "guest".',
).meta({ examples: ["group:finance"] });

const Addressees = z.array(Addressee).max(limits.routeNames);

const Escalation = z.strictObject({
  after: z.number().min(1).max(limits.deadlineSeconds).meta({ description: "Seconds from the ask." }),
  to: Addressees.min(1),
});

export const Route = z
  .strictObject({
    to: Addressees.min(1),
    except: Addressees.optional(),
    quorum: z.number().int().min(1).max(limits.routeNames).optional(),
    escalate: z.array(Escalation).max(limits.escalations).optional(),
  })
  .meta({ id: "Route", description: "Who decides. Only they are notified." });
export type Route = z.infer<typeof Route>;

export const AskRoute = z
  .object({
    to: z.array(z.string()).meta({ description: "With those whom escalations have added." }),
    except: z.array(z.string()),
    quorum: z.number().int(),
    escalate: z.array(Escalation),
    escalatesAt: Time.nullable().meta({ description: "When the next escalation is due." }),
    names: z.record(z.string(), z.string()).meta({ description: "What each of them is called." }),
    rule: z.string().optional().meta({ description: "The rule that set it." }),
    unreachable: z.boolean().meta({ description: "It has fewer people than its quorum." }),
  })
  .meta({ id: "AskRoute" });
export type AskRoute = z.infer<typeof AskRoute>;

export const Vote = z
  .object({ by: Author, at: Time, via: Door, comment: z.string().nullable() })
  .meta({ id: "Vote" });
export type Vote = z.infer<typeof Vote>;

export const ReassignInput = z.strictObject({ to: Addressees.min(1) });
export type ReassignInput = z.infer<typeof ReassignInput>;

const MemberIds = z.array(z.string()).max(limits.groupMembers).meta({ description: "Member ids." });

export const Group = z
  .object({ id: z.string(), name: z.string(), members: MemberIds, createdAt: Time })
  .meta({ id: "Group" });
export type Group = z.infer<typeof Group>;

export const GroupUses = z
  .object({
    rules: z.array(
      z.object({
        agent: Named.nullable().meta({ description: "Null for the workspace's policy." }),
        number: z.number().int().meta({ description: "From 1." }),
        title: z.string(),
      }),
    ),
    agents: z.array(Named).meta({ description: "Those that have it in their `groups`." }),
    openAsks: z.number().int(),
  })
  .meta({ id: "GroupUses" });
export type GroupUses = z.infer<typeof GroupUses>;

export const GroupInput = z.strictObject({ name: DisplayName, members: MemberIds.default([]) });
export type GroupInput = z.infer<typeof GroupInput>;

export const GroupChange = z.strictObject({ name: DisplayName, members: MemberIds }).partial();
export type GroupChange = z.infer<typeof GroupChange>;
