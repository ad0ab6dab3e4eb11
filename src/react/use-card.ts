import type { Ask } from "../contract/ask.ts";
import type { Action } from "../rules/card/actions.ts";
import { type BasicCard, basicCardOf } from "../rules/card/card.ts";
import { decisionIn } from "../rules/card/form.ts";
import { type Tone, tooLate } from "../rules/card/outcome.ts";
import { useHoldpoint, useNow, useStore } from "./context.ts";
import { explain, type Failure } from "./failure.ts";
import { formReader } from "./form-reader.ts";
import { useEffect, useRef, useState } from "./react.ts";
import { unstore, useDraft } from "./use-draft.ts";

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

/** All that a card needs, for one that you draw yourself. */
export function useCard(ask: Ask): CardState {
  const { store, words } = useHoldpoint();
  const { readerId = "", withoutRemarks, undoSeconds } = useStore().cards ?? {};
  const open = !ask.outcome;
  const now = useNow(open && (ask.undoable || ask.expiresAt || ask.route) ? 1000 : undefined);
  const draftKey = `holdpoint:${readerId}:${ask.id}`;
  const [text, write] = useDraft(draftKey);
  const [busy, setBusy] = useState(false);
  const [notice, setNotice] = useState<CardState["notice"]>(null);
  // The same key until the server has replied, so that sending again cannot decide twice.
  const attempt = useRef("");

  useEffect(() => {
    if (!open) unstore(draftKey);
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
    attempt.current ||= `${Date.now()}${Math.random()}`;
    try {
      const form = new URLSearchParams(`${text}&${new URLSearchParams(fields)}`);
      await store.send(...requestFor(name, form), attempt.current);
      attempt.current = "";
      if (name === "undo") setNotice({ tone: "info", text: words["undo.done"] });
    } catch (error) {
      const failure = error as Failure;
      if (failure.problem) attempt.current = "";
      if (failure.word === "error.credential") unstore(draftKey);
      const closed = name !== "undo" && name !== "revoke" && failure.problem?.ask;
      setNotice({
        tone: "danger",
        text: closed ? tooLate(closed, readerId, words) : explain(failure, words),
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
    notice,
  };
}
