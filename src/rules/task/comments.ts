import { z } from "zod";
import type { Comment } from "../../contract/task.ts";
import type { Named } from "../../contract/values.ts";
import { type Actor, type Caller, isAdmin } from "../access.ts";
import { denialOf, effects } from "../authority.ts";
import { mentions, otherMentions } from "./mentions.ts";

/** Which agents may be told what somebody wrote on a task. It is fixed when they write it. */
export const Reach = z.object({
  /** Null for every agent. */
  agentIds: z.array(z.string()).nullable(),
  /** An admin wrote it, so it needs no review. */
  byAdmin: z.boolean(),
});
export type Reach = z.infer<typeof Reach>;

/** An agent that reads a task's brief or activity. */
export interface AgentReader {
  id: string;
  underReview: boolean;
}

export function agentReaderOf({ actor, reviewedAgentIds }: Caller): AgentReader | null {
  return actor.type === "agent" ? { id: actor.id, underReview: reviewedAgentIds.includes(actor.id) } : null;
}

/** Words with no `reach` were written before it was recorded, by anyone. With no reader, a person reads. */
export function reaches(reach: Reach | undefined, reader: AgentReader | null): boolean {
  if (!reader) return true;
  if (reader.underReview && !reach?.byAdmin) return false;
  return reach?.agentIds?.includes(reader.id) ?? true;
}

/** `speaker` is the member who wrote it, or the operator of the agent that did. */
export function reachOf(author: Actor, speaker: Caller | null): Reach {
  const byAdmin = isAdmin(author);
  if (speaker?.actor.type !== "member") return { agentIds: [], byAdmin };
  if (isAdmin(speaker.actor)) return { agentIds: null, byAdmin };
  const allowed = (agentId: string) => denialOf(speaker, { agentId }, effects.message) === null;
  return { agentIds: speaker.actor.agentIds.filter(allowed), byAdmin };
}

export interface Run {
  sessionId: string;
  agent: Named;
}

/** The running sessions that a comment's mentions reach, and the names that they do not. */
export function resolveMentions(
  text: string,
  runs: Run[],
  reach: Reach,
  { reviewedAgentIds }: Caller,
): { told: Run[]; notReached: Comment["notReached"] } {
  const named = runs.filter(({ agent }) => mentions(text, agent.name));
  const readerOf = ({ id }: Named) => ({ id, underReview: reviewedAgentIds.includes(id) });
  const told = named.filter(({ agent }) => reaches(reach, readerOf(agent)));
  const refused = new Map(named.filter((run) => !told.includes(run)).map(({ agent }) => [agent.id, agent]));
  const absent = otherMentions(
    text,
    named.map(({ agent }) => agent.name),
  );
  return {
    told,
    notReached: [
      ...[...refused.values()].map((agent) => ({
        name: agent.name,
        reason: readerOf(agent).underReview ? ("under_review" as const) : ("not_entitled" as const),
      })),
      ...absent.map((name) => ({ name, reason: "not_running" as const })),
    ],
  };
}

const whyNotReached: Record<Comment["notReached"][number]["reason"], string> = {
  not_entitled: "you may not instruct that agent",
  under_review: "an admin reviews what that agent is told",
  not_running: "no agent of that name is running on this task",
};

/** Who got a comment's mentions and who did not, in words. */
export function describeMentions({ mentions, notReached }: Pick<Comment, "mentions" | "notReached">): string {
  return [
    ...mentions.map(({ name }) => `${name} was told.`),
    ...notReached.map(({ name, reason }) => `${name} was not told: ${whyNotReached[reason]}.`),
  ].join(" ");
}
