import { writtenIn } from "../rules/card/form.ts";
import { relativeTime } from "../rules/card/time.ts";
import { editedCallLabel } from "../rules/card/undo.ts";
import { fill } from "../rules/card/words.ts";
import { useHoldpoint, useStore } from "./context.ts";
import { ActionButton, Answers, Fold, Hint, Prompt } from "./controls.tsx";
import { Request } from "./request.tsx";
import type { CardState } from "./use-card.ts";

/** What was decided: a settled ask, or the reader's own decision while they can undo it. */
export function Outcome(state: CardState) {
  const { words, Call, Notice } = useHoldpoint();
  const { ask, card, now, draft } = state;
  const { outcome, delayed, reversal } = card;
  const { sentence, tone = "info" } = delayed?.verdict ?? card.verdict;
  const time = (at: string) => relativeTime(Date.parse(at), now, !!delayed, words);
  const { cards } = useStore();
  const ownVote = ask.votes?.some(({ by }) => by.id === cards?.readerId);
  const byOther = outcome && ask.outcome?.by?.id !== cards?.readerId && !ownVote && !ask.heldAnswer;
  const unsent = byOther && writtenIn(draft, ask);
  return (
    <>
      {/* Answers repeat their questions. */}
      {ask.kind === "note" ? (
        <Request card={card} />
      ) : (
        !ask.outcome?.answers && <Prompt text={editedCallLabel(ask, words) ?? card.headline} />
      )}
      <Answers said={outcome?.said ?? []} />
      {outcome?.edited !== undefined && (
        <>
          <Hint>{words["said.edited"]}</Hint>
          <Call args={outcome.edited} />
        </>
      )}
      <Notice tone={tone}>
        <b>{sentence}</b>
        <small>
          {delayed && fill(words["undo.until"], { when: time(delayed.until) })}
          {outcome && [time(outcome.at), outcome.delivery].filter(Boolean).join(" · ")}
        </small>
      </Notice>
      {outcome?.result && (
        <Notice tone={outcome.result.tone}>
          <b>{outcome.result.text}</b>
          <small dir="auto">{outcome.result.summary}</small>
        </Notice>
      )}
      {unsent && <Answers said={[{ label: words["said.unsent"], text: unsent }]} />}
      {reversal && <ActionButton key={reversal.name} state={state} action={reversal} />}
      {outcome && !ask.redacted && ask.kind !== "note" && (
        <Fold label={words.asked}>
          <Request card={card} />
        </Fold>
      )}
    </>
  );
}
