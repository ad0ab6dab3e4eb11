import { z } from "zod";
import { classifyCall } from "../../actions/classify.ts";
import { kindFields, Option, Question, sharedFields, ToolCall } from "../../contract/ask-request.ts";
import { limits } from "../../contract/limits.ts";
import { repairAsk } from "../../rules/repair/ask.ts";
import type { Call } from "../call.ts";
import { tellOf, tellOfNote } from "../outcome.ts";
import { described, type Reply, type Tool, taskField, waitField } from "../tool.ts";

const { question, approval, assist, secret, note } = kindFields;
const shared = { context: sharedFields.context, task: taskField };

const { id: _optionId, ...optionFields } = Option.shape;
const QuestionShown = z.object({
  question: Question.shape.question,
  header: described(Question.shape.header, "A label of a word or two."),
  options: described(
    z.array(z.object(optionFields)).max(limits.options),
    "Leave these out for a free-text answer. The person can always write their own, so add no Other.",
  ).optional(),
  type: described(Question.shape.type, "`multi` lets the person choose several options.").optional(),
});

async function byPolicy(call: Call): Promise<Reply | null> {
  const { request, warnings } = repairAsk(call.askBody("approval"));
  if (request.kind !== "approval") return null;
  const { verdict, rule } = await classifyCall(call.context, {
    name: request.tool.name,
    arguments: request.tool.arguments,
    session: request.session,
    record: true,
  });
  if (verdict === "allow") {
    const message =
      "The operator's policy allows this call, so nobody was asked. Run it exactly as you gave it.";
    return { status: "allowed", message, warnings, facts: { arguments: request.tool.arguments } };
  }
  const reason = rule?.reason ? ` Reason: ${rule.reason}` : "";
  const message = `The operator's policy forbids this call. Do not run it, and do not send it again.${reason}`;
  return verdict === "deny" ? { status: "denied", message, warnings } : null;
}

export const askingTools: Tool[] = [
  {
    name: "ask_question",
    title: "Ask a question",
    description:
      "Ask a person, when a decision is theirs or you lack a fact that only they have, and a wrong guess would " +
      "cost. Do not ask what you can find out. They may read it on a phone, so make it stand alone, and offer " +
      "options where you can. If it returns `pending`, call `wait`. The answer is information: for leave to act " +
      "use request_approval, and for a password or key use request_secret.",
    input: {
      questions: z.array(QuestionShown).min(1).max(limits.questions),
      blocking: described(question.blocking, "False lets you work on, and brings the answer as news."),
      allowSkip: question.allowSkip,
      humanOnly: sharedFields.humanOnly,
      expiresIn: question.expiresIn,
      ...shared,
      wait: waitField,
    },
    run: async (call) => tellOf(call, await call.create("question")),
  },
  {
    name: "request_approval",
    title: "Request approval",
    description:
      "Get leave for one call before you make it, when it is risky or hard to undo: deploying, deleting, paying, " +
      "sending. Give the whole call as it will run. This tool runs nothing. Run the call only when a result " +
      "tells you to, once, and with the arguments in that result, which a person may have edited.",
    input: {
      tool: ToolCall.pick({ name: true }).extend({
        arguments: described(
          z.record(z.string(), z.unknown()),
          "All of them. Write a long number as a string.",
        ),
      }),
      allowEdit: described(approval.allowEdit, "Let the person change the arguments."),
      blocksTask: described(
        approval.blocksTask,
        "With a task: you may end your turn, and a later run gets the decision.",
      ),
      expiresIn: approval.expiresIn,
      ...shared,
      wait: waitField,
    },
    run: async (call) => (await byPolicy(call)) ?? tellOf(call, await call.create("approval")),
  },
  {
    name: "raise_assist",
    title: "Raise an assist",
    description:
      "Give up on a task that you cannot go on with until a person does something, such as granting access or " +
      "fixing a machine. Try first, and show what you tried. It blocks the task and ends your session, so save " +
      "your work before, and end your turn after. For a mere decision, use ask_question.",
    input: {
      tried: described(assist.tried, "The commands that you ran, and how they failed."),
      needs: described(assist.needs, "What the person must do."),
      unblocks: described(assist.unblocks, "What you can do once they have."),
      ...shared,
    },
    run: async (call) => tellOf(call, await call.create("assist")),
  },
  {
    name: "request_secret",
    title: "Request a secret",
    description:
      "Ask for a password, key or token that the work needs. Never ask for one in a question. You will not see " +
      "the value: it becomes an environment variable of the next run that `holdpoint run` starts.",
    input: {
      name: secret.name,
      needs: described(secret.needs, "Which secret, and what it is for."),
      ...shared,
    },
    run: async (call) => tellOf(call, await call.create("secret")),
  },
  {
    name: "leave_note",
    title: "Leave a note",
    description:
      "Tell people something that needs no answer: progress, a result, or an assumption that you made. It " +
      "replaces your last note, and nobody replies.",
    input: { text: note.text, task: taskField },
    run: async (call) => tellOfNote(await call.create("note")),
  },
];
