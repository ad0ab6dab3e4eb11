// The two acts of a card that can reach several asks: answering, and undoing that.
import type { Child } from "hono/jsx";
import { deferred } from "../../actions/attempts.ts";
import type { Context } from "../../actions/context.ts";
import { decideAsk, undoDecision } from "../../actions/decide-ask.ts";
import { decideMany } from "../../actions/decide-many.ts";
import type { Ask } from "../../contract/ask.ts";
import type { DecisionResult } from "../../contract/decisions.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { forOthers } from "../../rules/ask/alike.ts";
import { WORDS } from "../../rules/card/words.ts";
import { Results } from "../card/alike.tsx";
import { explain } from "../errors.tsx";
import { keyOf } from "../form-data.ts";
import { Notice } from "../ui/notice.tsx";
import { decisionFrom } from "./decision.ts";
import { typedBeforeUndo, undoSecondsOf } from "./undo.ts";

/** The card as it stands after an act, with whatever only this reply can show. */
export interface Acted {
  ask: Ask;
  notice?: Child;
  typed?: URLSearchParams;
  alike?: Ask[];
  also?: string[];
  /** Of a refusal. Other asks may still have taken the act. */
  status?: number;
}

function othersIn(form: URLSearchParams, ask: Ask): string[] {
  const ids = [...new Set(form.get("also")?.split(" "))].filter((id) => id && id !== ask.id);
  if (ids.length < limits.decisions) return ids;
  throw invalid("also", `One reply can go to ${limits.decisions} asks at most.`);
}

/** The card's own ask goes first: a reply that it refuses goes to no other. */
export async function answer(context: Context, before: Ask, form: URLSearchParams): Promise<Acted> {
  const others = othersIn(form, before);
  const decision = { ...decisionFrom(form, before), undoSeconds: undoSecondsOf(context) };
  const ask = await decideAsk(context, before.id, decision, keyOf(form));
  if (others.length === 0) return { ask };
  const items = others.map((askId) => ({ askId, decision: forOthers(decision) }));
  const { items: results } = await decideMany(context, { items }, keyOf(form));
  const also = results.flatMap(({ askId, ask: other }) => (other?.actions?.includes("undo") ? askId : []));
  return { ask, also, notice: <Results results={results} /> };
}

/** All at once, since each has only seconds left. */
export async function undo(context: Context, before: Ask, form: URLSearchParams): Promise<Acted> {
  const undoOther = (askId: string): Promise<DecisionResult> =>
    undoDecision(context, askId).then(
      (ask) => ({ askId, status: 200, ask }),
      (error) => ({ askId, status: deferred(error).status, problem: deferred(error) }),
    );
  const undoing = Promise.all(othersIn(form, before).map(undoOther));
  const [ask, results] = await Promise.all([
    undoDecision(context, before.id).catch(async (error: unknown) => {
      const { length } = await undoing;
      if (error instanceof Problem && length > 0) return error;
      throw error;
    }),
    undoing,
  ]);
  const others = <Results results={results} done="undone" />;
  if (ask instanceof Problem) {
    const refusal = (
      <div role="alert">
        <Notice tone="warn">{explain(ask)}</Notice>
      </div>
    );
    return { ask: ask.body.ask ?? before, status: 409, notice: [refusal, others] };
  }
  const alike = results.flatMap((result) => result.ask ?? []);
  const typed = typedBeforeUndo(ask);
  if (alike.length > 0) typed.set("also", alike.map(({ id }) => id).join(" "));
  const notice = (
    <>
      <Notice>{WORDS["undo.done"]}</Notice>
      {others}
    </>
  );
  return { ask, typed, notice, alike: alike.length > 0 ? alike : undefined };
}
