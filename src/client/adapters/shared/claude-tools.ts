import type { AskUserQuestionInput } from "@anthropic-ai/claude-agent-sdk/sdk-tools";
import type { Answer, Ask } from "../../../contract/ask.ts";
import type { AskInput } from "../../../contract/ask-request.ts";
import type { Authorization, Report } from "../../tools.ts";

export const ASK_USER_QUESTION = "AskUserQuestion";
export const EXIT_PLAN_MODE = "ExitPlanMode";

/** What Claude is told of a call, whether through a hook or `canUseTool`. `input` replaces the call's own. */
export type Permission =
  | { allowed: true; input?: Record<string, unknown>; message: string | null }
  | { allowed: false; message: string };

/**
 * Any new input makes Claude check its permission rules again, and an `ask` rule then overrides the approval. So
 * only an edit sends one, and ExitPlanMode, which is not allowed without it.
 */
export function toolPermission(verdict: Authorization, name = verdict.ask?.tool.name): Permission {
  if (!verdict.allowed) return { allowed: false, message: verdict.message };
  const sendsInput = verdict.edited || name === EXIT_PLAN_MODE;
  const input = sendsInput ? (verdict.arguments as Record<string, unknown>) : undefined;
  return { allowed: true, input, message: verdict.message };
}

/** The server reads Claude's own shape, and numbers the questions and the options by their place. */
export function questionsOf(input: unknown): AskInput {
  return { kind: "question", questions: (input as { questions?: unknown } | null)?.questions } as AskInput;
}

/** The refusal that a model gets in place of answers. */
export function unanswered(outcome: Ask["outcome"]): Permission {
  return { allowed: false, message: outcome?.summary ?? "Nobody answered. Do not take this as a yes." };
}

/** The chosen labels as the model wrote them. The server tidies its own, as by dropping "(Recommended)". */
export function chosenLabels(options: { label: string }[] | undefined, answer: Answer = {}) {
  const { selected = [], labels = [] } = answer;
  return selected.map((id, index) => options?.[Number(id.slice(1)) - 1]?.label ?? labels[index]);
}

/** AskUserQuestion is answered by allowing it, with the answers in its input, keyed by each question's text. */
export function answeredPermission(input: unknown, { status, outcome }: Ask): Permission {
  if (status !== "answered" || !outcome?.answers) return unanswered(outcome);
  const asked = input as AskUserQuestionInput;
  const given = Object.values(outcome.answers);
  const rows = asked.questions.map(({ question, options }, at) => {
    const chosen = chosenLabels(options, given[at]);
    const text = given[at]?.text;
    const notes = [chosen.length > 0 && text, at === 0 && outcome.comment].filter(Boolean).join("\n\n");
    return { question, answer: chosen.join(", ") || text || "", notes };
  });
  const noted = rows.filter(({ notes }) => notes).map(({ question, notes }) => [question, { notes }]);
  const answered: AskUserQuestionInput = {
    ...asked,
    answers: Object.fromEntries(rows.map(({ question, answer }) => [question, answer])),
    annotations: noted.length > 0 ? Object.fromEntries(noted) : undefined,
  };
  return { allowed: true, input: { ...answered }, message: null };
}

/** How a call went, by the event that follows it. A command that went to the background has only begun. */
export function resultOfCall(event: {
  hook_event_name: string;
  tool_response?: unknown;
  error?: string;
}): Report | undefined {
  if (event.hook_event_name === "PostToolUseFailure") return { ok: false, summary: event.error };
  const { backgroundTaskId, interrupted } = (event.tool_response ?? {}) as Record<string, unknown>;
  return backgroundTaskId ? undefined : { ok: interrupted !== true };
}
