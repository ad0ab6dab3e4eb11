import type { Ask } from "../../contract/ask.ts";
import type { SessionEvent } from "../../contract/session.ts";
import { entryOf } from "../../rules/card/timeline.ts";
import { ruleTitle } from "../../rules/policy/sentence.ts";
import { SayingIfCut } from "../text/cuts.tsx";
import { Headline, Plain, Written } from "../text/prose.tsx";
import { Bubble, Feed, FeedItem } from "../ui/feed.tsx";
import { useViewer } from "../web.ts";

export function AskLink({ ask }: { ask: Ask }) {
  return (
    <p class="muted" dir="auto">
      <a href={`${useViewer().base}/asks/${ask.id}`}>
        <Headline ask={ask} />
      </a>
    </p>
  );
}

function Entry({ sessionId, event }: { sessionId: string; event: SessionEvent }) {
  const entry = entryOf(event);
  if (!entry) return null;
  const { title, icon, tone, ask } = entry;
  return (
    <FeedItem at={event.at} {...{ title, icon, tone }}>
      {ask && <AskLink ask={ask} />}
      {event.type === "message" && (
        <SayingIfCut whole={`/sessions/${sessionId}?before=${event.seq}`}>
          <Bubble>
            <Plain text={event.data.text} />
          </Bubble>
        </SayingIfCut>
      )}
      {(event.type === "tool.allowed" || event.type === "tool.denied") && (
        <>
          <p class="mono" dir="ltr">
            <Written text={event.data.preview} />
          </p>
          <p class="hint">
            Rule: <Written text={ruleTitle(event.data.rule)} />
          </p>
        </>
      )}
    </FeedItem>
  );
}

export function Timeline({ sessionId, events }: { sessionId: string; events: SessionEvent[] }) {
  return (
    <Feed>
      {events.toReversed().map((event) => (
        <Entry sessionId={sessionId} event={event} />
      ))}
    </Feed>
  );
}
