import { z } from "zod";
import { cancelAsk, decideAsk } from "../../actions/decide-ask.ts";
import { readAsk } from "../../actions/read-asks.ts";
import { AnswerInput, Decision } from "../../contract/decision.ts";
import { invalid, Problem, parse } from "../../contract/errors.ts";
import { Name } from "../../contract/values.ts";
import { sessionIdOf } from "../../rules/ids.ts";
import { refuseManyValues } from "../../rules/many-values.ts";
import { unstringified } from "../../rules/repair/coerce.ts";
import type { Call } from "../call.ts";
import { tellOf, tellOfNote, tellTooLate } from "../outcome.ts";
import { described, type Tool, waitField } from "../tool.ts";

const ID = ["id", "askId", "ask"] as const;
const idField = described(z.string(), "The ask's id, which starts with ask_.");

function askId(call: Call): string {
  const id = call.name(ID);
  if (id === undefined) throw invalid("id", "Give the ask's id, which starts with ask_.");
  return id.trim();
}

export const waitingTools: Tool[] = [
  {
    name: "wait",
    title: "Wait",
    description:
      "Wait for the outcome of an ask that was `pending`. Call it again for as long as it returns `pending`: " +
      "people can take hours, and no answer is lost between calls. With no id it waits for news, such as a " +
      "message or a question from an agent that you started.",
    input: {
      id: idField.optional(),
      claim: described(Name, "For an approval: the claim that an earlier result gave you.").optional(),
      wait: waitField,
    },
    async run(call) {
      if (!call.fields.peek(ID) && call.session) {
        const { items } = await call.awaitNews(call.session);
        return items.length > 0
          ? { status: "news", message: "There is news." }
          : { status: "quiet", message: "There is no news. To wait for an ask, give its id." };
      }
      const ask = await readAsk(call.context, askId(call));
      if (ask.kind === "note") return tellOfNote(ask);
      return tellOf(call, await call.settled(ask), call.name(["claim"]));
    },
  },
  {
    name: "withdraw",
    title: "Withdraw an ask",
    description:
      "Take back a pending ask that you no longer need, so that nobody spends time on it. Do not withdraw one " +
      "because the answer is slow. If someone has decided already, you are told what.",
    input: { id: idField },
    async run(call) {
      try {
        return await tellOf(call, await cancelAsk(call.context, askId(call)));
      } catch (error) {
        if (!(error instanceof Problem && error.code === "already_settled" && error.body.ask)) throw error;
        return tellTooLate(call, error.body.ask);
      }
    },
  },
  {
    name: "answer_child_question",
    title: "Answer a child's question",
    description:
      "Answer a question from an agent that you started, when news has brought you one and you know the answer. " +
      "Otherwise leave it for a person. Your answer is labelled as an agent's. It cannot approve anything.",
    input: {
      id: idField,
      answers: described(
        z.record(z.string(), AnswerInput),
        'By question id, such as {"q1": {"selected": ["o2"]}} or {"q1": {"text": "Use UTC"}}.',
      ),
    },
    async run(call) {
      const { context, fields, session } = call;
      if (!session) throw invalid("session", "Give the name of your own session, the child's parent.");
      const answers = unstringified(fields.take(["answers"])).value;
      refuseManyValues(answers, "answers");
      const decision = parse(Decision, {
        action: "answer",
        answers,
        sessionId: sessionIdOf(context.actor.id, session),
      });
      const { id, status } = await decideAsk(context, askId(call), decision, call.key);
      const message = status === "pending" ? "Your answer is held for review." : "Your answer is recorded.";
      return { status, message, facts: { id } };
    },
  },
];
