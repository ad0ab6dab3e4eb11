import { commentOnTask, readDecisions } from "../../actions/tasks.ts";
import { invalid, parse } from "../../contract/errors.ts";
import { CommentInput } from "../../contract/task.ts";
import { describeMentions } from "../../rules/task/comments.ts";
import type { Call } from "../call.ts";
import { described, type Tool, taskField } from "../tool.ts";

function taskOf({ task }: Call): string {
  if (task === undefined) throw invalid("task", "Give the task's id.");
  return task;
}

export const taskTools: Tool[] = [
  {
    name: "read_task_answers",
    title: "Read a task's answers",
    description:
      "Read every question asked on a task, with its answer, who gave it and when. Use it when you take up a " +
      "task, and before you ask something that may have been decided already.",
    input: { task: taskField },
    readOnly: true,
    run: async (call) => ({ status: "read", message: await readDecisions(call.context, taskOf(call)) }),
  },
  {
    name: "comment_on_task",
    title: "Comment on a task",
    description:
      "Add to a task's permanent record something that later runs, other agents or people should know. It " +
      "alerts no person and asks nothing: for that, use leave_note or ask_question.",
    input: {
      text: described(CommentInput.shape.text, "`@agent-name` tells that agent's running sessions."),
      task: taskField,
    },
    async run(call) {
      const { text } = parse(CommentInput, { text: call.fields.take(["text", "comment", "message"]).value });
      const { value } = await commentOnTask(call.context, taskOf(call), text, call.key);
      const message = `The comment is on ${value.task}. ${describeMentions(value)}`.trim();
      return { status: "sent", message, facts: { id: value.id } };
    },
  },
];
