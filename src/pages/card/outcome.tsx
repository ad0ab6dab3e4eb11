import type { PropsWithChildren } from "hono/jsx";
import type { CardOutcome, Said, Verdict } from "../../rules/card/outcome.ts";
import { WORDS } from "../../rules/card/words.ts";
import { Plain, Written } from "../text/prose.tsx";
import { classes } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure, Live } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import { Call } from "./call.tsx";
import type { CardProps } from "./card-form.tsx";
import { Request } from "./request.tsx";

export function Answers({ said }: { said: Said[] }) {
  if (said.length === 0) return null;
  return (
    <dl class="answers">
      {said.map(({ label, text }) => (
        <div>
          <dt class="muted" dir="auto">
            <Written text={label} />
          </dt>
          <dd class="written" dir="auto">
            <Plain text={text} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export const VerdictMark = ({ icon, tone }: Verdict) => (
  <span class={classes("mark", tone)}>
    <Icon name={icon} />
  </span>
);

function Result({ ok, text, tone, summary }: NonNullable<CardOutcome["result"]>) {
  const said = (
    <>
      <p class={ok ? "hint" : "label"}>
        <bdi>{text}</bdi>
      </p>
      {summary && (
        <p class="written" dir="auto">
          <Written text={summary} />
        </p>
      )}
    </>
  );
  return <div class="call-result">{ok ? said : <Notice tone={tone}>{said}</Notice>}</div>;
}

/** Who decided, when, and whether the agent has it. */
export function Decided({ ask, card: { verdict, outcome } }: CardProps) {
  if (!outcome) return null;
  return (
    <div class="decided">
      <VerdictMark {...verdict} />
      <div>
        <p>
          <bdi class="label">{verdict.sentence}</bdi>{" "}
          <span class="hint">
            · <Time at={outcome.at} />
            {outcome.via && `, ${outcome.via}`}
          </span>
        </p>
        {(outcome.delivery || outcome.result) && (
          <Live id={`${ask.id}-delivery`}>
            {outcome.result ? (
              <Result {...outcome.result} />
            ) : (
              <p class="hint" data-delivery={ask.delivery}>
                {outcome.delivery}
              </p>
            )}
          </Live>
        )}
      </div>
    </div>
  );
}

export function Settled({ ask, card, alone, children }: PropsWithChildren<CardProps & { alone?: boolean }>) {
  const decided = (
    <>
      <Decided ask={ask} card={card} />
      {children}
    </>
  );
  if (ask.redacted || !card.outcome) return decided;
  const { said, edited } = card.outcome;
  const asked = <Request ask={ask} card={card} />;
  // Answers repeat their questions, and a list has room only for a headline.
  const answered = ask.outcome?.answers !== undefined;
  const inFull = ask.kind === "note" || (alone && !answered);
  return (
    <>
      {inFull && asked}
      {!inFull && !answered && (
        <p class="label" dir="auto">
          <Written text={card.headline} />
        </p>
      )}
      <Answers said={said} />
      {edited !== undefined && (
        <div>
          <p class="hint">{WORDS["said.edited"]}</p>
          <Call args={edited} />
        </div>
      )}
      {decided}
      {!inFull && (
        <div class="alternatives">
          <Disclosure summary={WORDS.asked}>{asked}</Disclosure>
        </div>
      )}
    </>
  );
}
