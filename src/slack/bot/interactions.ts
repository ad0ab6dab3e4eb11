// What a paired member's press or submitted modal does to an ask.

import type { Context } from "../../actions/context.ts";
import { showCall } from "../../chat/card/call.ts";
import { BLANK } from "../../chat/card/draft.ts";
import { pressed } from "../../chat/card/moves.ts";
import { decide, onOpenAsk, type Remark } from "../../chat/deciding.ts";
import type { Ask } from "../../contract/ask.ts";
import type { Decision } from "../../contract/decision.ts";
import { Problem } from "../../contract/errors.ts";
import { actionNamed, type Card, cardOf } from "../../rules/card/card.ts";
import { WORDS } from "../../rules/card/words.ts";
import type { SlackApi } from "../api.ts";
import { LIMITS } from "../card/messages.ts";
import { decisionIn, faultsOf, MODALS, modalOf } from "../card/modals.ts";
import type { Gesture } from "./event.ts";

/** Words for the person, or the faults of a modal's inputs. */
export type Reply = Remark | { faults: Record<string, string> };

const DIRECT = ["approve", "reject", "acknowledge", "skip"] as const;

const cardNow = (ask: Ask): Card => cardOf(ask, { now: Date.now() });

async function decideIfShown(
  context: Context,
  ask: Ask,
  decision: Decision,
  eventId: string,
): Promise<Remark> {
  const { excerpted } = decision.action === "approve" ? showCall(cardNow(ask), LIMITS) : {};
  return excerpted ?? decide(context, ask, decision, eventId);
}

export function onPress(
  context: Context,
  api: SlackApi,
  eventId: string,
  { askId, button, triggerId }: Extract<Gesture, { kind: "press" }>,
): Promise<Reply> {
  return onOpenAsk(context, askId, async (ask) => {
    const action = DIRECT.find((name) => name === button);
    if (action) return decideIfShown(context, ask, { action }, eventId);
    const modal = MODALS.find((name) => name === button);
    if (!modal) {
      const effect = pressed(ask, BLANK, { verb: "pick", index: Number(button.split(":")[1]) });
      return "decision" in effect
        ? decide(context, ask, effect.decision, eventId)
        : "That button does nothing here.";
    }
    const card = cardNow(ask);
    if (!actionNamed(card, "answer") && !actionNamed(card, "reject")) return WORDS["notice.readOnly"];
    const view = modalOf(modal, ask, card);
    if (!view) return `This cannot be done in Slack. Use ${ask.url}`;
    const opened = await api("views.open", { trigger_id: triggerId, view });
    return opened.ok ? null : `The form did not open. ${opened.error} Press again, or use ${ask.url}`;
  });
}

export function onSubmission(
  context: Context,
  eventId: string,
  { askId, modal, values }: Extract<Gesture, { kind: "submission" }>,
): Promise<Reply> {
  return onOpenAsk(context, askId, async (ask) => {
    const card = cardNow(ask);
    try {
      return await decideIfShown(context, ask, decisionIn(modal, card, values), eventId);
    } catch (error) {
      // Of these, the person may mend what they gave. Any other refusal ends the modal.
      if (error instanceof Problem && ["invalid", "credential_in_text", "forbidden"].includes(error.code))
        return { faults: faultsOf(error, card, values) };
      throw error;
    }
  });
}
