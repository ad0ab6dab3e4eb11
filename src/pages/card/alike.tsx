import type { Ask } from "../../contract/ask.ts";
import type { DecisionResult } from "../../contract/decisions.ts";
import { Problem } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { alikeTo } from "../../rules/ask/alike.ts";
import { actionsFor } from "../../rules/ask/resolution.ts";
import { runLabel } from "../../rules/card/headline.ts";
import { tooLate } from "../../rules/card/outcome.ts";
import { explain } from "../errors.tsx";
import { Choice } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { useMember, useViewer } from "../web.ts";
import type { CardProps } from "./card-form.tsx";

/** Those in a list that are like this ask and that its reader may decide, for a page that has them already. */
export function alikeAmong(asks: Ask[], ask: Ask): Ask[] {
  const isAlike = alikeTo({ id: ask.id, content: ask });
  const decides = (other: Ask) => actionsFor(other).some((action) => other.actions?.includes(action));
  return asks
    .filter((other) => other.kind === ask.kind && decides(other) && isAlike({ id: other.id, content: other }))
    .slice(0, limits.decisions - 1);
}

/** Its value names the asks that it lists, so a reply reaches no ask that came after the card was drawn. */
export function Alike({ alike = [], typed }: CardProps) {
  if (alike.length === 0) return null;
  const ids = alike.map(({ id }) => id).join(" ");
  return (
    <Choice
      name="also"
      value={ids}
      checked={typed?.get("also") === ids}
      label={`Send the same reply to ${alike.length} other ${alike.length === 1 ? "run" : "runs"}`}
      hint={alike.map((other) => <bdi class="alike-run">{runLabel(other)}</bdi>)}
    />
  );
}

/** What became of each of several asks. `done` is the word for those that went through. */
export function Results({ results, done = "sent" }: { results: DecisionResult[]; done?: string }) {
  const { base } = useViewer();
  const { actor } = useMember();
  if (results.length === 0) return null;
  const why = (problem: NonNullable<DecisionResult["problem"]>) =>
    problem.ask?.outcome && done === "sent" ? tooLate(problem.ask, actor.id) : explain(Problem.from(problem));
  return (
    <div data-results>
      <Notice tone={results.some(({ problem }) => problem) ? "warn" : "good"}>
        {results.map(({ askId, ask, problem }) => {
          const known = ask ?? problem?.ask;
          return (
            <p>
              <a href={`${base}/asks/${askId}`}>
                <bdi>{known ? runLabel(known) : askId}</bdi>
              </a>
              : {problem ? why(problem) : done}
            </p>
          );
        })}
      </Notice>
    </div>
  );
}
