import { type Actor, isAdmin } from "../access.ts";
import type { Notice } from "../notice.ts";
import type { AskContent, AskRecord } from "./state.ts";

/** What an ask is, in a few words and with none of its content. */
export function headlineOf(agentName: string, content: AskContent): string {
  switch (content.kind) {
    case "question":
      if (content.followUp) return `${agentName} finished its turn`;
      return `${agentName} has ${content.questions.length > 1 ? `${content.questions.length} questions` : "a question"}`;
    case "approval":
      return `${agentName} needs approval`;
    case "assist":
      return `${agentName} is stuck`;
    case "secret":
      return `${agentName} needs a secret`;
    case "note":
      return `${agentName} left a note`;
  }
}

/** What this member should be told of a review: admins that something is held, an author what became of it. */
export function reviewNews(
  notice: Extract<Notice, { ask: AskRecord }>,
  reader: Actor,
): { title: string; body: string } | null {
  const { agent, settlement, heldDecision } = notice.ask;
  if ("authorId" in notice) {
    if (notice.authorId !== reader.id) return null;
    return notice.type === "answer.refused"
      ? { title: "Your answer was refused", body: `An admin did not pass your answer to ${agent.name}.` }
      : {
          title: "Your answer was not passed",
          body: `It lapsed before review, and ${agent.name} did not get it.`,
        };
  }
  if (!isAdmin(reader) || settlement !== null) return null;
  const body = `${agent.name} is waiting for it to be passed.`;
  if (notice.type === "ask.held" && notice.ask.withheld) return { title: "A question needs review", body };
  return notice.type === "answer.held" && heldDecision?.state === "held"
    ? { title: "An answer needs review", body }
    : null;
}
