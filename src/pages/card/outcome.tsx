import type { Answer, Ask, Outcome } from "../../contract/ask.ts";
import { Markdown, Written } from "../text/prose.tsx";
import { classes } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Disclosure, Live } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import { Call } from "./call.tsx";
import { Request } from "./request.tsx";
import { answerText, headlineOf, verdictOf } from "./wording.ts";

const DOORS = { api: "via API", mcp: "via MCP", telegram: "via Telegram" };

function Said({ label, text }: { label: string; text: string | undefined }) {
  if (!text) return null;
  return (
    <div>
      <dt class="muted" dir="auto">
        <Written text={label} />
      </dt>
      <dd class="written" dir="auto">
        {text}
      </dd>
    </div>
  );
}

type Words = Partial<Pick<Outcome, "text" | "message" | "comment">> & { answers?: Record<string, Answer> };

/** Each question beside its answer, and whatever else the person wrote. */
export function Answers({ ask, words }: { ask: Ask; words: Words }) {
  const { answers, text, message, comment } = words;
  if (!(answers || text || message || comment)) return null;
  return (
    <dl class="answers">
      {ask.kind === "question" &&
        ask.questions.map(({ id, question }) => (
          <Said label={question} text={answerText(answers?.[id] ?? {})} />
        ))}
      <Said label="Answer" text={text} />
      <Said label="Instruction" text={message} />
      <Said label="Comment" text={comment} />
    </dl>
  );
}

function deliveryOf({ delivery, agent, kind, status, task }: Ask): string {
  if (delivery === "consumed") return `Consumed: ${agent.name} has it.`;
  if (delivery === "interrupted") {
    const inBrief = task !== null && status === "answered" && (kind === "question" || kind === "assist");
    const kept = inBrief ? " The task keeps it for the next run." : "";
    return `Interrupted: the run ended before ${agent.name} could use it.${kept}`;
  }
  return `Unconfirmed: no receipt from ${agent.name} yet.`;
}

export function VerdictMark({ ask }: { ask: Ask }) {
  const { icon, tone } = verdictOf(ask);
  return (
    <span class={classes("mark", tone)}>
      <Icon name={icon} />
    </span>
  );
}

/** Who decided, when, and whether the agent has it. */
export function Decided({ ask, outcome }: { ask: Ask; outcome: Outcome }) {
  return (
    <div class="decided">
      <VerdictMark ask={ask} />
      <div>
        <p>
          <bdi class="label">{verdictOf(ask).sentence}</bdi>{" "}
          <span class="hint">
            · <Time at={outcome.at} />
            {outcome.via && outcome.via !== "web" && `, ${DOORS[outcome.via]}`}
          </span>
        </p>
        {ask.kind !== "note" && (
          <Live id={`${ask.id}-delivery`}>
            <p class="hint" data-delivery={ask.delivery}>
              {deliveryOf(ask)}
            </p>
          </Live>
        )}
      </div>
    </div>
  );
}

export function Settled({ ask, outcome, alone }: { ask: Ask; outcome: Outcome; alone?: boolean }) {
  const decided = <Decided ask={ask} outcome={outcome} />;
  if (ask.redacted) {
    return (
      <>
        <p class="muted">An admin redacted what was asked and answered.</p>
        {decided}
      </>
    );
  }
  const asked = (
    <>
      {ask.context && <Markdown text={ask.context} />}
      <Request ask={ask} />
    </>
  );
  // Answers repeat their questions, and a list has room only for a headline.
  const inFull = ask.kind === "note" || (alone && !outcome.answers);
  return (
    <>
      {inFull && asked}
      {!inFull && !outcome.answers && (
        <p class="label" dir="auto">
          <Written text={headlineOf(ask)} />
        </p>
      )}
      <Answers ask={ask} words={outcome} />
      {outcome.edited && outcome.arguments !== undefined && (
        <div>
          <p class="hint">Approved with these arguments instead</p>
          <Call args={outcome.arguments} />
        </div>
      )}
      {decided}
      {!inFull && (
        <div class="alternatives">
          <Disclosure summary="What was asked">{asked}</Disclosure>
        </div>
      )}
    </>
  );
}
