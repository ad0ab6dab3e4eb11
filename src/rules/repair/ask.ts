import type { z } from "zod";
import { type AskKind, AskRequest } from "../../contract/ask-request.ts";
import { fieldErrors, invalid, invalidFields } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { plainWords } from "../../contract/plain-words.ts";
import { isObject } from "../is-object.ts";
import { refuseManyValues } from "../many-values.ts";
import { secretNameFault } from "../secret-name.ts";
import { defined, flag, optionalText, seconds, unstringified, word } from "./coerce.ts";
import { Fields, Report } from "./fields.ts";
import { kindOf } from "./kind.ts";
import { QUESTION, repairQuestions } from "./questions.ts";
import { maskConversation, maskWorkplace } from "./surroundings.ts";
import { repairToolCall } from "./tool-call.ts";
import { maskTried, repairTried } from "./tried.ts";

const NEEDS = ["needs", "need", "reason"] as const;

const kindReaders: Record<AskKind, (ask: Fields) => Record<string, unknown>> = {
  question: (ask) => ({
    questions: repairQuestions(ask),
    blocking: flag(ask.take(["blocking", "isBlocking"])),
    allowSkip: flag(ask.take(["allowSkip", "skippable"])),
    noDeadline: flag(ask.take(["noDeadline"])),
    ...(ask.takeIf("followUp", (value) => typeof value === "boolean") === true && {
      followUp: true,
      blocking: false,
      allowSkip: true,
    }),
  }),
  approval: (ask) => ({
    tool: repairToolCall(ask),
    allowEdit: flag(ask.take(["allowEdit", "editable"])),
    allowRemember: flag(ask.take(["allowRemember"])),
    blocksTask: flag(ask.take(["blocksTask"])),
  }),
  assist: (ask) => ({
    tried: repairTried(ask),
    needs: ask.take(NEEDS).value,
    unblocks: ask.take(["unblocks"]).value,
  }),
  secret: (ask) => ({ name: secretName(ask), needs: ask.take([...NEEDS, ...QUESTION]).value }),
  note: (ask) => ({
    text: ask.take(["text", "note", "message", "content", "body"]).value,
    noteScope: word(ask.take(["noteScope"])),
  }),
};

/** The ask that a body clearly means, with a warning for each field left out, or a 422 that says what to fix. */
export function repairAsk(body: unknown): { request: AskRequest; warnings: string[] } {
  const root = unstringified({ value: body, written: "", repaired: "" });
  if (!isObject(root.value)) {
    throw invalid("", 'Send a JSON object, such as {"question": "Which database?", "options": ["A", "B"]}.');
  }
  refuseManyValues(root.value);
  const report = new Report();
  const ask = new Fields(root, report);
  const kind = kindOf(ask);
  const repaired = defined({ kind, ...kindReaders[kind](ask), ...sharedFields(ask, kind) });
  ask.warnOfUnread(`an ask of kind "${kind}"`);

  const result = AskRequest.safeParse(repaired, { error: plainWords });
  if (!result.success) throw refusal(result.error, report);
  const request = result.data;
  if (request.kind === "assist") request.tried = request.tried.map(maskTried);
  if (request.workplace) request.workplace = maskWorkplace(request.workplace);
  if (request.conversation) request.conversation = maskConversation(request.conversation);
  return { request, warnings: report.warnings };
}

function sharedFields(ask: Fields, kind: AskKind): Record<string, unknown> {
  const humanOnly = ask.take(["humanOnly"]);
  const bindToSession = ask.take(["bindToSession"]);
  if (flag(humanOnly) && flag(bindToSession)) {
    throw invalid(
      bindToSession.written,
      `Cannot go with ${humanOnly.written}, since ending the session would withdraw the ask. Remove one of them.`,
    );
  }
  // An approval has no wording of its own, so what a model says about the call is its context.
  const about = kind === "approval" ? [...QUESTION, "reason", "message"] : [];
  const route = ask.takeIf("route", isObject);
  return {
    session: word(ask.take(["session", "sessionName"])),
    sessionTitle: optionalText(ask.take(["sessionTitle"])),
    task: word(ask.take(["task", "taskId"])),
    context: optionalText(ask.take(["context", "background", "details", "description", ...about])),
    humanOnly: flag(humanOnly),
    bindToSession: flag(bindToSession),
    expiresIn: deadline(ask, kind),
    metadata: ask.take(["metadata"]).value,
    route,
    guest: guestOf(ask, kind, route !== undefined),
    workplace: ask.takeIf("workplace", isObject),
    conversation: ask.takeIf("conversation", isObject),
  };
}

function guestOf(ask: Fields, kind: AskKind, routed: boolean): unknown {
  const field = ask.take(["guest", "guestId"]);
  if (field.value === undefined) return undefined;
  if (kind !== "question" && kind !== "approval")
    throw invalid(field.written, "Only a question or an approval can be for a guest. Remove it.");
  if (kind === "question" && routed)
    throw invalid(field.written, "A question goes to a guest or by a route. Remove one of them.");
  return word(field);
}

function deadline(ask: Fields, kind: AskKind): number | undefined {
  // A bare `timeout` is not read: it means milliseconds as often as seconds.
  const field = ask.take(["expiresIn", "expiresInSeconds", "timeoutSeconds", "ttlSeconds"]);
  if (field.value === undefined) return undefined;
  if (kind !== "question" && kind !== "approval") {
    throw invalid(field.written, "Only questions and approvals take a deadline. Remove it.");
  }
  const value = seconds(field);
  if (typeof value === "number" && value >= 1 && value <= limits.deadlineSeconds) return value;
  const range = `from 1 to ${limits.deadlineSeconds} (${limits.deadlineSeconds / 86_400} days)`;
  throw invalid(field.written, `Must be a number of seconds ${range}. Leave it out for no deadline.`);
}

function secretName(ask: Fields): unknown {
  const { value, written } = ask.take(["name", "envVar", "variable", "secretName"]);
  const fault = typeof value === "string" ? secretNameFault(value) : null;
  if (fault) throw invalid(written, fault);
  return value;
}

function refusal(error: z.ZodError, report: Report) {
  return invalidFields(fieldErrors(error).map((fault) => report.asWritten(fault)));
}
