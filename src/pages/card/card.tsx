import type { Child } from "hono/jsx";
import type { Ask } from "../../contract/ask.ts";
import { denialOf, effects } from "../../rules/authority.ts";
import { actionNamed, cardOf } from "../../rules/card/card.ts";
import { rendered, SayingIfCut } from "../text/cuts.tsx";
import { classes, LinkButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useBudget, useMember, useViewer } from "../web.ts";
import { Alternatives } from "./alternatives.tsx";
import type { CardProps } from "./card-form.tsx";
import { Heading } from "./heading.tsx";
import { Answers, Decided, Settled } from "./outcome.tsx";
import { Prompt, QuestionForm } from "./questions.tsx";
import { Reply } from "./reply.tsx";
import { Request } from "./request.tsx";
import { Routing } from "./routing.tsx";
import { Reverse, Undoable } from "./take-back.tsx";

interface Props extends Omit<CardProps, "card"> {
  /** A word on what just happened to this person's reply. */
  notice?: Child;
  /** Too long for a list. It then has no buttons: nobody decides from an excerpt. */
  brief?: boolean;
  /** The other asks that this person's reply went to, and that Undo reaches too. */
  also?: string[];
  alone?: boolean;
  inRecord?: boolean;
}

function Body({ ask, card, typed, alike, also, brief, alone }: Props & CardProps) {
  const props = { ask, card, typed, alike };
  if (card.reversal?.name === "undo") return <Undoable {...props} also={also} />;
  if (brief) {
    return (
      <>
        <Prompt text={card.headline} />
        <Decided {...props} />
        <Reverse {...props} />
        <LinkButton href={`${useViewer().base}/asks/${ask.id}`}>Read it in full</LinkButton>
      </>
    );
  }
  const whole = `/asks/${ask.id}/text`;
  const notices = card.notices.map(({ tone, text, said }) => (
    <Notice tone={tone}>
      <div class="stack">
        <p>{text}</p>
        <Answers said={said} />
      </div>
    </Notice>
  ));
  if (card.outcome) {
    return (
      <SayingIfCut whole={whole}>
        {notices}
        <Settled {...props} alone={alone}>
          <Reverse {...props} />
        </Settled>
      </SayingIfCut>
    );
  }
  const stepping = card.steps.length > 0 && actionNamed(card, "answer") !== undefined;
  // For someone who is editing a call, the editor has the first claim on the page's budget.
  const reply = typed?.has("arguments") ? rendered(<Reply {...props} />) : <Reply {...props} />;
  return (
    <>
      <SayingIfCut whole={whole}>
        <Request {...props} withoutSteps={stepping} />
        <Routing {...props} />
        {notices}
        {stepping && <QuestionForm {...props} />}
      </SayingIfCut>
      {!stepping && reply}
      <Alternatives {...props} />
    </>
  );
}

/** Nobody decides from a card that was cut, except on its own page, which says so and leads to the rest. */
function WholeOrBrief(props: Props & CardProps) {
  const budget = useBudget();
  const { bytes, cuts } = budget;
  const body = rendered(<Body {...props} />);
  if (props.alone || budget.cuts === cuts) return <>{body}</>;
  Object.assign(budget, { bytes, cuts });
  return <Body {...props} brief />;
}

/** The script replaces a card only when this changes, so that a lesser change cannot disturb a draft. */
function shapeOf({
  status,
  undoable,
  held,
  heldAnswer,
  redacted,
  revokedAt,
  version,
  route,
  actions = [],
}: Ask): string {
  const marks = [
    status,
    undoable?.until,
    held && version,
    heldAnswer?.state,
    redacted && "redacted",
    revokedAt && "revoked",
  ];
  return [...marks, route && "routed", ...actions].filter(Boolean).join(" ");
}

export function Card(props: Props) {
  const { ask, notice, inRecord } = props;
  // The page that asks for an update already has this one, and needs only its place.
  if (useViewer().shown.includes(`${ask.id}.${ask.version}`)) return <article id={ask.id} />;
  const reader = useMember();
  const withoutRemarks =
    denialOf(
      reader,
      { agentId: ask.agent.id, sessionId: ask.session.id, route: ask.route, guest: ask.guest },
      effects.remark,
    ) !== null;
  const card = cardOf(ask, { now: Date.now(), readerId: reader.actor.id, withoutRemarks });
  // A long list of results must not push Undo out of sight.
  const undoing = card.reversal?.name === "undo";
  return (
    <article
      id={ask.id}
      class={classes("card stack", ask.status === "pending" && "open", card.blocks && "blocker")}
      aria-label={card.title}
      tabindex={-1}
      data-kind={ask.kind}
      data-version={ask.version}
      data-brief={props.brief || undefined}
      data-shape={shapeOf(ask)}
    >
      <Heading ask={ask} card={card} inRecord={inRecord} />
      {!undoing && notice}
      <WholeOrBrief {...props} card={card} />
      {undoing && notice}
    </article>
  );
}
