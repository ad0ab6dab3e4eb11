import type { OpenAsks } from "../../actions/inbox.ts";
import type { Ask } from "../../contract/ask.ts";
import { blocksTask } from "../../rules/card/card.ts";
import { headlineOf, kindOf, sessionLabel } from "../../rules/card/headline.ts";
import { outcomeLine, verdictOf } from "../../rules/card/outcome.ts";
import { editedCallLabel } from "../../rules/card/undo.ts";
import { WORDS } from "../../rules/card/words.ts";
import { typedBeforeUndo } from "../asks/undo.ts";
import { alikeAmong } from "../card/alike.tsx";
import { Arguments } from "../card/call.tsx";
import { Card } from "../card/card.tsx";
import { Cards, fitsList, GivenDraft, withinBudget } from "../card/list.tsx";
import { VerdictMark } from "../card/outcome.tsx";
import { NeverCut } from "../text/cuts.tsx";
import { Exact, Headline } from "../text/prose.tsx";
import { Badge } from "../ui/badge.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { useViewer } from "../web.ts";
import { fitsRow, type RowAction, rowActions } from "./offered.ts";
import { DecisionForm, SELECTION } from "./selection.tsx";

/** Up to this many asks are shown open. */
export const FEW = 3;

function Run({ ask: { agent, session, workplace = {} } }: { ask: Ask }) {
  const place = [workplace.repository ?? workplace.folder, workplace.branch, workplace.machine];
  return (
    <>
      <bdi>{agent.name}</bdi>{" "}
      <bdi class="hint">{[sessionLabel(session), ...place].filter(Boolean).join(" · ")}</bdi>
    </>
  );
}

/** A decision that can still be undone reads as what it will be. */
function verdictIn(ask: Ask) {
  const { undoable } = ask;
  return verdictOf(undoable ? { ...ask, status: undoable.status, outcome: { by: undoable.by } } : ask);
}

function Facts({ ask }: { ask: Ask }) {
  if (ask.outcome) return <bdi>{outcomeLine(ask)}</bdi>;
  if (ask.undoable) return <bdi>{verdictIn(ask).sentence}</bdi>;
  return (
    <>
      <span class="badge info if-draft">Draft</span>
      {ask.held && <Badge tone="info">{WORDS.inReview}</Badge>}
      {ask.route && ask.route.quorum > 1 && (
        <Badge tone="info">
          {ask.votes?.length ?? 0} of {ask.route.quorum} approved
        </Badge>
      )}
      {blocksTask(ask) && (
        <Badge tone="warn">
          <span class="one-line">
            {WORDS.blocks} <bdi>{ask.task}</bdi>
          </span>
        </Badge>
      )}
      {ask.expiresAt ? (
        <span>
          Expires <Time at={ask.expiresAt} due />
        </span>
      ) : (
        <span>
          {!fitsRow(ask) && `${kindOf(ask)} · `}
          <Time at={ask.createdAt} />
        </span>
      )}
    </>
  );
}

/** Reject has a button only beside Approve: alone, it would invite rejecting what has not been read. */
function buttonsAmong(actions: RowAction[]): RowAction[] {
  return actions.filter((name) => name !== "skip" && (name !== "reject" || actions.includes("approve")));
}

/** The call, if the row can show it whole. After an edit, that is the call that was approved. */
function wholeCallOf(ask: Ask) {
  if (ask.kind !== "approval" || ask.undoable?.edited) return undefined;
  const tool = ask.outcome?.edited ? { ...ask.tool, arguments: ask.outcome.arguments ?? null } : ask.tool;
  return fitsRow({ ...ask, tool }) ? tool : undefined;
}

interface Props {
  ask: Ask;
  alike?: Ask[];
  brief?: boolean;
  open?: boolean;
  /** The row above is of the same run, and has named it. */
  follows?: boolean;
  /** Why what the person just pressed did nothing. */
  refusal?: string;
}

/** An ask in a line or two, which opens into its card. */
export function AskRow({ ask, alike, brief, open, follows, refusal }: Props) {
  const id = `row-${ask.id}`;
  // The page that asks for an update already has this one, and needs only its place.
  if (useViewer().shown.includes(`${ask.id}.${ask.version}`)) return <div id={id} />;
  const whole = wholeCallOf(ask);
  const name = whole?.name ?? editedCallLabel(ask);
  const actions = rowActions(ask);
  const buttons = buttonsAmong(actions);
  return (
    <div id={id} class="ask-row" data-run={ask.session.id} data-version={ask.version}>
      <h2 id={`${id}-run`} class="one-line" hidden={follows}>
        <Run ask={ask} />
      </h2>
      <label class="select">
        <input
          type="checkbox"
          name="ask"
          value={ask.id}
          form={SELECTION}
          autocomplete="off"
          data-can={actions.join(" ")}
          disabled={actions.length === 0}
          aria-label={`Select ${headlineOf(ask)}`}
        />
      </label>
      <details open={open}>
        <summary>
          <span id={`${id}-gist`} class="gist" data-row-part>
            <VerdictMark {...verdictIn(ask)} />
            <span class={whole ? "label" : "label clipped"} dir="auto">
              <NeverCut>{name ? <Exact text={name} /> : <Headline ask={ask} />}</NeverCut>
            </span>
            <span class="cluster hint">
              <Facts ask={ask} />
            </span>
          </span>
        </summary>
        <Card {...{ ask, alike, brief }} notice={ask.undone && <GivenDraft typed={typedBeforeUndo(ask)} />} />
      </details>
      <div id={`${id}-quick`} class="quick" data-row-part>
        {whole && (
          <NeverCut>
            <Arguments value={whole.arguments} />
          </NeverCut>
        )}
        {buttons.length > 0 && (
          <DecisionForm actions={buttons}>
            <input type="hidden" name="ask" value={ask.id} />
          </DecisionForm>
        )}
        {refusal && <Notice tone="danger">{refusal}</Notice>}
      </div>
    </div>
  );
}

/** A page of asks, by run. They come most urgent first, so each run takes the place of its most urgent. */
export function AskRows({ open: { items, from, more } }: { open: OpenAsks }) {
  const asks = [...Map.groupBy(items, ({ session }) => session.id).values()].flat();
  const small = asks.filter(fitsList);
  const few = asks.length <= FEW && from === 0 && !more;
  return (
    <Cards from={from}>
      {withinBudget(asks).map(({ ask, brief }, index) => (
        <AskRow
          ask={ask}
          alike={brief ? [] : alikeAmong(small, ask)}
          brief={brief}
          open={few}
          follows={ask.session.id === asks[index - 1]?.session.id}
        />
      ))}
    </Cards>
  );
}
