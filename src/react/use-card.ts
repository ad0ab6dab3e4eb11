import type { Ask } from "../contract/ask.ts";
import type { Action } from "../rules/card/actions.ts";
import { type BasicCard, basicCardOf } from "../rules/card/card.ts";
import { decisionIn } from "../rules/card/form.ts";
import { type Tone, tooLate } from "../rules/card/outcome.ts";
import { useHoldpoint, useNow, useStore } from "./context.ts";
import { explain, type Failure } from "./failure.ts";
import { formReader } from "./form-reader.ts";
import { useEffect, useState } from "./react.ts";
import { stopStoring, useDraft } from "./use-draft.ts";

export interface CardState {
  ask: Ask;
  /** What to show, in the reader's words. Its `actions` are the buttons. */
  card: BasicCard;
  now: number;
  draft: URLSearchParams;
  write(name: string, ...values: string[]): void;
  /** Sends the draft, with any fields that must not be kept. A refusal becomes the `notice`. */
  act(name: Action["name"] | "undo" | "revoke", fields?: Record<string, string>): Promise<void>;
  /** False until it has hydrated. */
  ready: boolean;
  busy: boolean;
  notice: { tone: Tone; text: string } | null;
}

/** It changes when the ask is decided, by anyone, or opens again. */
const stageOf = ({ status, actions }: Ask) => `${status} ${actions}`;

/** All that a card needs, for one that you draw yourself. */
export function useCard(ask: Ask): CardState {
  const { store, words } = useHoldpoint();
  const { readerId = "", withoutRemarks, undoSeconds } = useStore().cards ?? {};
  const open = !ask.outcome;
  const now = useNow(open && (ask.undoable || ask.expiresAt || ask.route) ? 1000 : undefined);
  const draftKey = `holdpoint:${readerId}:${ask.id}`;
  const [text, write] = useDraft(draftKey);
  const [busy, setBusy] = useState(false);
  // A notice with a `stage` is true only as long as the ask is at it.
  const [notice, setNotice] = useState<(CardState["notice"] & { stage?: string }) | null>(null);
  // Every try at one version of the ask has the same key, so that sending again cannot decide twice.
  const [keyPrefix] = useState(Math.random);

  useEffect(() => {
    if (!open) stopStoring(draftKey);
  }, [open, draftKey]);

  function requestFor(name: string, form: URLSearchParams): [path: string, body: object] {
    const path = `asks/${ask.id}/`;
    switch (name) {
      case "steer":
        return [`sessions/${ask.session.id}/messages`, { text: form.get("message") ?? "", asks: [ask.id] }];
      case "askBack":
        return [`${path}ask-back`, { text: form.get("question") ?? "" }];
      case "cancel":
        return [path + name, { comment: form.get("reason") }];
      case "undo":
      case "revoke":
        return [path + name, {}];
      default:
        return [
          `${path}answer`,
          {
            ...decisionIn(name === "edit" ? "approve" : name, form, ask, formReader),
            undoSeconds: undoSeconds || undefined,
          },
        ];
    }
  }

  async function act(name: string, fields: Record<string, string> = {}): Promise<void> {
    if (busy) return;
    setBusy(true);
    setNotice(null);
    // A remark in the draft has lost its box, and what a person cannot see is not sent.
    const kept = withoutRemarks && /approve|reject|cancel/.test(name) ? "" : text;
    try {
      const form = new URLSearchParams(`${new URLSearchParams(fields)}&${kept}`);
      const reply = await store.send(...requestFor(name, form), `${keyPrefix}-${ask.version}`);
      if (name === "undo") setNotice({ tone: "info", text: words["undo.done"], stage: stageOf(reply) });
    } catch (error) {
      const failure = error as Failure;
      if (failure.word === "error.credential") stopStoring(draftKey);
      const closed = failure.problem?.ask;
      const isReply = name !== "undo" && name !== "revoke";
      setNotice({
        tone: "danger",
        text: closed && isReply ? tooLate(closed, readerId, words) : explain(failure, words),
        stage: closed || failure.word === "late.own" ? undefined : stageOf(ask),
      });
    }
    setBusy(false);
  }

  const card = basicCardOf(ask, { now, readerId, withoutRemarks, words });
  // No link may review.
  card.actions = card.actions.filter(({ name }) => name !== "pass" && name !== "refuse");
  return {
    ask,
    card,
    now,
    draft: new URLSearchParams(text ?? ""),
    write,
    act,
    ready: text !== null,
    busy,
    notice: notice?.stage && notice.stage !== stageOf(ask) ? null : notice,
  };
}
