import { Notice } from "../ui/notice.tsx";
import { Live } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { CardProps } from "./card-form.tsx";
import { Answers } from "./outcome.tsx";

/** A live region, so that someone else's vote appears without disturbing what this reader is typing. */
export function Routing({ ask, card: { routing } }: CardProps) {
  if (!routing) return null;
  const { audience, progress, escalation, warning, comments } = routing;
  return (
    <Live id={`${ask.id}-routing`}>
      <div class="routing">
        <p class="label">{audience}</p>
        {progress && <p>{progress}</p>}
        {escalation && (
          <p class="hint">
            {escalation.label} <Time at={escalation.at} due />
          </p>
        )}
      </div>
      <Answers said={comments} />
      {warning && <Notice tone="warn">{warning}</Notice>}
    </Live>
  );
}
