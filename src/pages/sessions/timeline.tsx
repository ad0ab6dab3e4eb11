import type { Ask } from "../../contract/ask.ts";
import type { Message, SessionEvent } from "../../contract/session.ts";
import { nameOf } from "../../rules/card/headline.ts";
import { outcomeLine, verdictOf } from "../../rules/card/outcome.ts";
import { ruleTitle } from "../../rules/policy/sentence.ts";
import { stateOf } from "../../rules/session/board.ts";
import { Headline, Written } from "../text/prose.tsx";
import { Bubble, Feed, FeedItem } from "../ui/feed.tsx";
import { useViewer } from "../web.ts";

export const RAISED = {
  question: "asked a question",
  approval: "asked for approval",
  assist: "asked for help",
  secret: "asked for a secret",
  note: "left a note",
};

export function AskLink({ ask }: { ask: Ask }) {
  return (
    <p class="muted" dir="auto">
      <a href={`${useViewer().base}/asks/${ask.id}`}>
        <Headline ask={ask} />
      </a>
    </p>
  );
}

function messageTitle({ by, cancelled, mentionedOn }: Message): string {
  if (mentionedOn) return `${nameOf(by)} mentioned it on ${mentionedOn}`;
  return `${nameOf(by)} ${cancelled.length > 0 ? "steered the run" : "sent a message"}`;
}

function Entry({ event }: { event: SessionEvent }) {
  const { at } = event;
  switch (event.type) {
    case "session.started":
      return (
        <FeedItem at={at} icon="play" title={event.data.resume ? "Started, resuming its task" : "Started"} />
      );
    case "session.ended":
      return <FeedItem at={at} icon="dash" title={event.data.endReason ? stateOf(event.data) : "Ended"} />;
    case "message":
      return (
        <FeedItem at={at} icon="note" tone="info" title={messageTitle(event.data)}>
          <Bubble>{event.data.text}</Bubble>
        </FeedItem>
      );
    case "tool.allowed":
    case "tool.denied": {
      const { tool, rule, preview } = event.data;
      const allowed = event.type === "tool.allowed";
      return (
        <FeedItem
          at={at}
          icon={allowed ? "check" : "cross"}
          tone={allowed ? undefined : "danger"}
          title={`${tool} ${allowed ? "ran unasked" : "was denied"}`}
        >
          <p class="mono" dir="ltr">
            <Written text={preview} />
          </p>
          <p class="hint">
            Rule: <Written text={ruleTitle(rule)} />
          </p>
        </FeedItem>
      );
    }
    case "ask.consumed":
      return (
        <FeedItem at={at} icon="check" title={`${event.data.agent.name} confirmed that it has the outcome`} />
      );
    default: {
      const ask = event.data;
      const child = event.type === "child.asked" ? "Its child " : "";
      const { icon, tone } =
        event.type === "ask.settled" ? verdictOf(ask) : { icon: ask.kind, tone: undefined };
      const title =
        event.type === "ask.settled" ? outcomeLine(ask) : `${child}${ask.agent.name} ${RAISED[ask.kind]}`;
      return (
        <FeedItem {...{ at, icon, tone, title }}>
          <AskLink ask={ask} />
        </FeedItem>
      );
    }
  }
}

export function Timeline({ events }: { events: SessionEvent[] }) {
  return (
    <Feed>
      {events.toReversed().map((event) => (
        <Entry event={event} />
      ))}
    </Feed>
  );
}
