import type { Ask } from "../contract/ask.ts";
import { actionNamed } from "../rules/card/card.ts";
import { routingLines } from "../rules/card/routing.ts";
import { useHoldpoint, useStore } from "./context.ts";
import { Answers, Badge, Hint } from "./controls.tsx";
import { useState } from "./react.ts";
import { Alternatives, Reply } from "./reply.tsx";
import { Request } from "./request.tsx";
import { useAsks } from "./use-asks.ts";
import { type CardState, useCard } from "./use-card.ts";

/** Who is asking, about what, and until when. */
export function Heading({ ask, card }: CardState) {
  const { words } = useHoldpoint();
  return (
    <div className="hp-heading">
      <b>
        <bdi>{ask.agent.name}</bdi>
      </b>
      <Badge>{card.kind}</Badge>
      {card.blocks && <Badge tone="warn">{`${words.blocks} ${ask.task}`}</Badge>}
      {card.expires && <Badge tone="warn">{card.expires}</Badge>}
      <small>{card.age}</small>
    </div>
  );
}

function AskCard({ ask }: { ask: Ask }) {
  const { Heading, Stepper, Outcome, Notice } = useHoldpoint();
  const state = useCard(ask);
  const { card, notice, ready } = state;
  const undoing = card.reversal?.name === "undo";
  const stepping = card.steps.length > 0 && !!actionNamed(card, "answer");
  const decided = card.outcome || undoing;
  const routing = routingLines(card.routing).join("\n");
  return (
    <article
      id={ask.id}
      className="hp hp-card"
      aria-label={card.title}
      data-status={ask.status}
      tabIndex={-1}
    >
      {/* What is typed before hydration would be lost. */}
      <fieldset className="hp-stack" disabled={!ready}>
        <Heading {...state} />
        {decided ? <Outcome {...state} /> : <Request card={card} withoutSteps={stepping} />}
        {routing && <Notice tone="info">{routing}</Notice>}
        <Answers said={card.routing?.comments ?? []} />
        {!undoing &&
          card.notices.map(({ tone, text, said }) => (
            <Notice key={text} tone={tone}>
              {text}
              <Answers said={said} />
            </Notice>
          ))}
        {!decided && (stepping ? <Stepper {...state} /> : <Reply {...state} />)}
        {notice && (
          <div role="alert">
            <Notice tone={notice.tone}>{notice.text}</Notice>
          </div>
        )}
        {!decided && (
          <div className="hp-more">
            <Alternatives {...state} />
          </div>
        )}
      </fieldset>
      <span className="hp-hidden" role="status">
        {(card.delayed?.verdict ?? card.verdict).sentence}
      </span>
    </article>
  );
}

/** One ask of any kind. The key keeps what was typed, such as a secret, from the next ask or reader. */
export const Card = ({ ask }: { ask: Ask }) => (
  <AskCard key={ask.id + useStore().cards?.readerId} ask={ask} />
);

/** The reader's cards, oldest first. `history` is how many that were settled before it appeared are shown. */
export function Cards({ history = 3 }: { history?: number }) {
  const { words, Card, Notice } = useHoldpoint();
  const { asks, loading, error } = useAsks();
  // Fixed at the first cards, so that none leaves under a reader's finger.
  const [left, leave] = useState<string[]>();
  if (!left && asks.length > 0)
    leave(
      asks
        .flatMap(({ id, outcome }) => (outcome ? id : []))
        .reverse()
        .slice(history),
    );
  const shown = asks.filter(({ id }) => !left?.includes(id));
  return (
    <div className="hp hp-stack">
      {error && (
        <div role="alert">
          <Notice tone="warn">{error.message}</Notice>
        </div>
      )}
      {shown.map((ask) => (
        <Card key={ask.id} ask={ask} />
      ))}
      <Hint>{!error && shown.length === 0 && words[loading ? "cards.loading" : "cards.none"]}</Hint>
    </div>
  );
}
