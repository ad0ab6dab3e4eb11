// OpenCode runs no hooks itself. plugins/opencode.ts sends these events, and reads these replies.

import { chosenLabels, unanswered } from "../../../client/adapters/shared/claude-tools.ts";
import type { Client } from "./client.ts";
import { resultOfExit } from "./replies.ts";

interface Asked {
  questions: { options?: { label: string }[] }[];
}

export const opencode: Client = {
  name: "opencode",
  title: "OpenCode",
  questionTool: "question",
  takesEdits: false,
  // It cuts a tool's output at 50 KB.
  outputBytes: 9800,
  continueLimit: () => Number.POSITIVE_INFINITY,
  // The plugin reports no turn's end under `opencode run`.
  isInteractive: () => true,
  isInternal: () => false,
  takesComment: () => false,

  // A tool that throws fires no event. A command that was killed has a null exit code.
  resultOf({ tool_response: response }) {
    if (!response) return undefined;
    const { exit = 0 } = response as { exit?: number | null };
    return exit === null ? { ok: false } : resultOfExit(exit);
  },

  messageIn: () => undefined,
  processId: () => process.env.OPENCODE_PID,

  answer(input, { status, outcome }) {
    if (status !== "answered" || !outcome?.answers) return unanswered(outcome);
    const given = Object.values(outcome.answers);
    const answers = (input as Asked).questions.map(({ options }, at) => {
      const chosen = chosenLabels(options, given[at]);
      const text = given[at]?.text;
      return [...chosen, text, at === 0 && outcome.comment].filter(Boolean);
    });
    return { allowed: true, input: { answers }, message: null };
  },

  permissionReply: (_event, permission) =>
    permission.allowed ? { allowed: true, answers: permission.input?.answers } : permission,
  contextReply: (_event, context) => ({ context }),
  continueReply: (prompt) => ({ prompt }),
  stopReply: (_event, stop) => ({ stop }),
};
