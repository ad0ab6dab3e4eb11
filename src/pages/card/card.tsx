import type { Child } from "hono/jsx";
import type { Ask } from "../../contract/ask.ts";
import { isEntitled } from "../../rules/access.ts";
import { Markdown } from "../text/prose.tsx";
import { classes, LinkButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useMember, useViewer } from "../web.ts";
import { Alternatives } from "./alternatives.tsx";
import type { CardProps } from "./card-form.tsx";
import { blocksTask, Heading } from "./heading.tsx";
import { Held, ReviewedAnswer } from "./held.tsx";
import { Decided, Settled } from "./outcome.tsx";
import { Prompt } from "./questions.tsx";
import { Reply } from "./reply.tsx";
import { Request } from "./request.tsx";
import { headlineOf, KIND_NAMES } from "./wording.ts";

interface Props extends CardProps {
  /** A word on what just happened to this person's reply. */
  notice?: Child;
  /** Too long for a list. It then has no buttons: nobody decides from an excerpt. */
  brief?: boolean;
  alone?: boolean;
  inRecord?: boolean;
}

function Body({ ask, typed, brief, alone }: Props) {
  const { actor, settings } = useMember();
  if (brief) {
    return (
      <>
        <Prompt text={headlineOf(ask)} />
        {ask.outcome && <Decided ask={ask} outcome={ask.outcome} />}
        <LinkButton href={`${useViewer().base}/asks/${ask.id}`}>Read it in full</LinkButton>
      </>
    );
  }
  const { heldAnswer } = ask;
  const dropped = heldAnswer && heldAnswer.state !== "held" && (
    <ReviewedAnswer ask={ask} held={heldAnswer} actor={actor} />
  );
  if (ask.outcome) {
    return (
      <>
        {dropped}
        <Settled ask={ask} outcome={ask.outcome} alone={alone} />
      </>
    );
  }
  const barred = !isEntitled(actor, ask.agent.id)
    ? `Only an admin, or the operator or a responder of ${ask.agent.name}, can answer this.`
    : !settings.doors.includes("web") && "This workspace takes no decisions on the web.";
  return (
    <>
      {dropped}
      {ask.context && <Markdown text={ask.context} />}
      {ask.held ? (
        <Held ask={ask} actor={actor} />
      ) : barred ? (
        <>
          <Request ask={ask} />
          <Notice>{barred}</Notice>
        </>
      ) : (
        <>
          <Reply ask={ask} typed={typed} />
          <Alternatives ask={ask} typed={typed} />
        </>
      )}
    </>
  );
}

/** The script replaces a card only when this changes, so that a lesser change cannot disturb a draft. */
function shapeOf({ status, held, heldAnswer, redacted, version }: Ask): string {
  return [status, held && version, heldAnswer?.state, redacted && "redacted"].filter(Boolean).join(" ");
}

export function Card(props: Props) {
  const { ask, notice, inRecord } = props;
  // The page that asks for an update already has this one, and needs only its place.
  if (useViewer().shown.includes(`${ask.id}.${ask.version}`)) return <article id={ask.id} />;
  return (
    <article
      id={ask.id}
      class={classes("card stack", ask.status === "pending" && "open", blocksTask(ask) && "blocker")}
      aria-label={`${KIND_NAMES[ask.kind]} from ${ask.agent.name}`}
      tabindex={-1}
      data-kind={ask.kind}
      data-version={ask.version}
      data-shape={shapeOf(ask)}
    >
      <Heading ask={ask} entitled={isEntitled(useMember().actor, ask.agent.id)} inRecord={inRecord} />
      {notice}
      <Body {...props} />
    </article>
  );
}
