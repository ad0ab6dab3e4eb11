import { Hono } from "hono";
import { z } from "zod";
import type { Context } from "../../actions/context.ts";
import { undoDecision } from "../../actions/decide-ask.ts";
import { decideMany } from "../../actions/decide-many.ts";
import { listAsksById } from "../../actions/inbox.ts";
import type { Ask } from "../../contract/ask.ts";
import { invalid, Problem, parse } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { tooLate } from "../../rules/card/outcome.ts";
import { undoSecondsOf } from "../asks/undo.ts";
import { Cards, withinBudget } from "../card/list.tsx";
import { explain } from "../errors.tsx";
import { keyOf, readForm } from "../form-data.ts";
import { fragment, page } from "../respond.tsx";
import { PageHeader } from "../ui/panel.tsx";
import { isHtmx, type Web } from "../web.ts";
import { fitsRow, ROW_ACTIONS, type RowAction } from "./offered.ts";
import { AskRow } from "./rows.tsx";

const Fields = z.object({ action: z.enum(ROW_ACTIONS), asks: z.array(z.string()).max(limits.decisions) });

/** An ask as it then stands, and why nothing was done to it. */
interface Result {
  ask: Ask;
  refusal?: string;
}

function refused(context: Context, before: Ask, problem: Problem): Result {
  const ask = problem.body.ask ?? before;
  return { ask, refusal: ask.outcome ? tooLate(ask, context.actor.id) : explain(problem) };
}

async function undo(context: Context, before: Ask): Promise<Result> {
  try {
    return { ask: await undoDecision(context, before.id) };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const ask = error.body.ask ?? before;
    return { ask, refusal: ask.outcome ? "It was too late to undo this." : explain(error) };
  }
}

async function decide(context: Context, asks: Ask[], action: RowAction, key?: string): Promise<Result[]> {
  if (action === "undo") return Promise.all(asks.map((ask) => undo(context, ask)));
  if (action === "approve" && !asks.every(fitsRow))
    throw invalid(
      "ask",
      "A call that its row does not show whole is approved from its card. Nothing was approved.",
    );
  const decision = { action, undoSeconds: undoSecondsOf(context) };
  const { items } = await decideMany(
    context,
    { items: asks.map(({ id }) => ({ askId: id, decision })) },
    key,
  );
  return asks.map((before, index) => {
    const { ask = before, problem } = items[index] ?? {};
    return problem ? refused(context, before, Problem.from(problem)) : { ask };
  });
}

export const decisionRoutes = new Hono<Web>();

/** A row's button, or the selection's. The reply is those rows as they then stand. */
decisionRoutes.post("/inbox/decisions", async (c) => {
  const { context } = c.var;
  const form = await readForm(c);
  const fields = parse(Fields, { action: form.get("action"), asks: [...new Set(form.getAll("ask"))] });
  if (fields.asks.length === 0) throw invalid("ask", "Select at least one row.");
  const asks = await listAsksById(context, fields.asks);
  if (asks.length < fields.asks.length)
    throw new Problem("not_found", "One of these is no longer in your inbox, so nothing was decided.");

  const results = await decide(context, asks, fields.action, keyOf(form));
  const rows = withinBudget(results.map(({ ask }) => ask)).map((row, index) => (
    <AskRow {...row} refusal={results[index]?.refusal} />
  ));
  if (isHtmx(c)) return fragment(c, rows);
  const inbox = `/${new URL(c.req.url).search}`;
  if (results.every(({ refusal }) => !refusal)) return c.redirect(inbox, 303);
  const title = "Not all were decided";
  return page(
    c,
    { title, section: "inbox", status: 409 },
    <>
      <PageHeader title={title} back={{ href: inbox, label: "Inbox" }} />
      <Cards>{rows}</Cards>
    </>,
  );
});
