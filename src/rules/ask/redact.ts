import { actOf, type Caller } from "../access.ts";
import { audienceOfAsk } from "../audience.ts";
import { requireAllowed } from "../authority.ts";
import type { AgentReader } from "../task/comments.ts";
import { cancel } from "./lifecycle.ts";
import { eraseSecret } from "./secret.ts";
import { type AskContent, type AskRecord, type AskState, isPending, type Settlement } from "./state.ts";

export const REDACTED = "[redacted]";

function blankContent(content: AskContent, text: string): AskContent {
  const kept = { humanOnly: content.humanOnly, bindToSession: content.bindToSession, guest: content.guest };
  switch (content.kind) {
    case "question": {
      const questions = [{ id: "q1", question: text, type: "text" as const, options: [], allowOther: true }];
      return { ...kept, kind: "question", questions, blocking: content.blocking, allowSkip: false };
    }
    case "approval":
      return {
        ...kept,
        kind: "approval",
        tool: { name: text, arguments: {} },
        allowEdit: false,
        blocksTask: content.blocksTask,
      };
    case "assist":
      return {
        ...kept,
        kind: "assist",
        tried: [{ command: text, exitCode: 0, output: "" }],
        needs: text,
        unblocks: text,
      };
    case "secret":
      return { ...kept, kind: "secret", name: text, needs: text };
    case "note":
      return { ...kept, kind: "note", text };
  }
}

function blankSettlement({
  status,
  at,
  by,
  via,
  digest,
  reason,
  rule,
  coveredBy,
  approvers,
}: Settlement): Settlement {
  return {
    status,
    at,
    by,
    via,
    digest,
    ...(reason && { reason }),
    ...(rule && { rule }),
    ...(approvers && { approvers }),
    ...(coveredBy && { coveredBy: coveredBy.map(({ id }) => ({ id, label: REDACTED })) }),
  };
}

/** The same ask, with who, when and how it ended, and nothing that anyone wrote. */
export function withoutContent<Ask extends AskRecord>(ask: Ask, placeholder = REDACTED): Ask {
  return {
    ...ask,
    content: blankContent(ask.content, placeholder),
    warnings: [],
    offers: undefined,
    settlement: ask.settlement && blankSettlement(ask.settlement),
    heldDecision: null,
    ...(ask.votes && { votes: ask.votes.map(({ by, at, via }) => ({ by, at, via })) }),
    ...(ask.follows && { follows: { id: ask.follows.id } }),
    ...(ask.result && { result: { ...ask.result, summary: null } }),
    redacted: true,
  };
}

/** Nobody can decide what they cannot read, so a pending ask is called off first. */
export function redact(ask: AskState, caller: Caller, now: number): AskState {
  requireAllowed(caller, audienceOfAsk(ask), { scope: "admin", adminOnly: true, closes: isPending(ask) });
  if (ask.redacted) return ask;
  const closed = eraseSecret(cancel(ask, "by_member", actOf(caller), now));
  return { ...withoutContent(closed), version: closed.version + 1 };
}

const UNREVIEWED = "[not reviewed]";

/** A task's record is shared, but an agent under review is not told what a member wrote to another agent. */
export function askForReader(ask: AskRecord, reader: AgentReader | null): AskRecord {
  if (!reader?.underReview || reader.id === ask.agent.id) return ask;
  const { settlement, follows } = ask;
  const shown = follows ? { ...ask, follows: { id: follows.id } } : ask;
  if (!settlement || ask.fromAdmin) return shown;
  const hide = (text: string | undefined) => text && UNREVIEWED;
  const { text, comment, message, answers } = settlement;
  const hidden = answers?.map((answer) => ({ ...answer, text: hide(answer.text) }));
  return {
    ...shown,
    settlement: {
      ...settlement,
      text: hide(text),
      comment: hide(comment),
      message: hide(message),
      answers: hidden,
    },
  };
}
