import { Hono } from "hono";
import type { Context } from "../../actions/context.ts";
import { askBack, cancelAsk, revokeAsk } from "../../actions/decide-ask.ts";
import { steerFromAsk } from "../../actions/inbox.ts";
import { readAsk } from "../../actions/read-asks.ts";
import { redactAsk, reviewAsk } from "../../actions/review-ask.ts";
import type { Ask } from "../../contract/ask.ts";
import { AskBackInput, CancelInput, ReviewInput } from "../../contract/decision.ts";
import { Problem, parse } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { MessageInput } from "../../contract/session.ts";
import { actionsOf } from "../../rules/card/actions.ts";
import { writtenIn } from "../../rules/card/form.ts";
import { tooLate } from "../../rules/card/outcome.ts";
import { WORDS } from "../../rules/card/words.ts";
import { Card } from "../card/card.tsx";
import { GivenDraft, KeptDraft } from "../card/list.tsx";
import { explain, refuseForm } from "../errors.tsx";
import { keyOf, readForm } from "../form-data.ts";
import { fragment, seeOther } from "../respond.tsx";
import { Notice } from "../ui/notice.tsx";
import { isHtmx, type Web, type WebContext } from "../web.ts";
import { type Acted, answer, undo } from "./acts.tsx";
import { actionIn, explainOnCard, fieldsWithCredentials } from "./decision.ts";
import { alikeFor, askPage } from "./page.tsx";
import { textPage } from "./text.tsx";

/** A form spends up to three bytes on each byte of an edited call. */
const FORM_BYTES = 2 * limits.bodyBytes;

const REVIEWED_MEANWHILE = "This changed while you were reading it. Here it is as it stands now.";

/** Why a reply came too late. A second tab sends the key that it shares with the first, with another body. */
function lateReason(problem: Problem, ask: Ask, form: URLSearchParams, readerId: string, to: string): string {
  if (form.has("version") && problem.body.ask) return REVIEWED_MEANWHILE;
  if (ask.outcome && to !== "undo" && to !== "revoke") return tooLate(ask, readerId);
  return explain(problem);
}

/** Whether the card still has the form that was posted. */
function offers(ask: Ask, action: string | null): boolean {
  const posted = action === "ask-back" ? "askBack" : action;
  return actionsOf(ask, WORDS).some(({ name }) => name === posted);
}

async function refuse(
  c: WebContext,
  problem: Problem,
  before: Ask,
  form: URLSearchParams,
  to: string,
): Promise<Response> {
  const { context } = c.var;
  const movedOn = problem.body.ask || problem.body.status === 409 || problem.code === "key_reused";
  const withCredentials = fieldsWithCredentials(problem, before);
  if (!movedOn && isHtmx(c)) {
    if (withCredentials.length > 0) c.header("X-Fields", withCredentials.join(" "));
    return refuseForm(c, problem, explainOnCard(problem, before));
  }
  const ask = movedOn ? (problem.body.ask ?? (await readAsk(context, before.id))) : before;
  const status = movedOn ? 409 : problem.body.status;
  const notice = movedOn ? (
    <div role="alert">
      <Notice tone="warn">{lateReason(problem, ask, form, context.actor.id, to)}</Notice>
    </div>
  ) : (
    <Notice tone="danger">{explainOnCard(problem, ask)}</Notice>
  );
  if (isHtmx(c)) return fragment(c, <Card ask={ask} notice={notice} />, status);
  // Without script, what was typed goes back into its form or, if the card has no box for it, beside it.
  const typed = new URLSearchParams([...form].filter(([name]) => !withCredentials.includes(name)));
  const action = to === "answer" ? actionIn(form) : to;
  const fits = problem.code !== "forbidden" && offers(ask, action);
  const orphaned = fits ? "" : writtenIn(typed, ask);
  return askPage(c, ask, { status, typed, notice: [notice, orphaned && <KeptDraft text={orphaned} />] });
}

function show(c: WebContext, { ask, typed, status: refused, ...shown }: Acted): Response | Promise<Response> {
  if (!isHtmx(c)) {
    if (shown.notice) return askPage(c, ask, { typed, status: refused, ...shown });
    return seeOther(c, `${c.var.frame?.base ?? ""}/asks/${ask.id}`);
  }
  const draft = typed && <GivenDraft typed={typed} />;
  const status = refused ?? (ask.held === "answer" || ask.undoable ? 202 : 200);
  return fragment(c, <Card ask={ask} {...shown} notice={[shown.notice, draft]} />, status);
}

type Act = (context: Context, ask: Ask, form: URLSearchParams) => Promise<Ask | Acted>;

export const askRoutes = new Hono<Web>();

/** One of a card's forms. The reply is the card as it then stands. */
function cardAction(name: string, act: Act): void {
  askRoutes.post(`/asks/:id/${name}`, async (c) => {
    const form = await readForm(c, FORM_BYTES);
    const before = await readAsk(c.var.context, c.req.param("id"));
    try {
      const result = await act(c.var.context, before, form);
      return await show(c, "ask" in result ? result : { ask: result });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return refuse(c, error, before, form, name);
    }
  });
}

askRoutes.get("/asks/:id", async (c) => {
  const typed = c.req.query("edit") === undefined ? undefined : new URLSearchParams({ arguments: "" });
  return askPage(c, await readAsk(c.var.context, c.req.param("id")), { typed });
});

askRoutes.get("/asks/:id/text", async (c) => textPage(c, await readAsk(c.var.context, c.req.param("id"))));

askRoutes.get("/asks/:id/card", async (c) => {
  const ask = await readAsk(c.var.context, c.req.param("id"));
  return fragment(c, <Card ask={ask} alike={await alikeFor(c.var.context, ask)} />);
});

cardAction("answer", answer);

cardAction("undo", async (context, ask, form) => {
  const undone = await undo(context, ask, form);
  return { ...undone, alike: undone.alike ?? (await alikeFor(context, undone.ask)) };
});

cardAction("revoke", (context, ask) => revokeAsk(context, ask.id));

cardAction("ask-back", (context, ask, form) =>
  askBack(context, ask.id, parse(AskBackInput, { text: form.get("question") ?? "" }).text),
);

cardAction("steer", (context, ask, form) =>
  steerFromAsk(
    context,
    ask,
    parse(MessageInput, { text: form.get("message") ?? "", asks: [ask.id] }),
    keyOf(form),
  ),
);

cardAction("cancel", (context, ask, form) =>
  cancelAsk(context, ask.id, parse(CancelInput, { comment: form.get("reason") })),
);

cardAction("review", (context, ask, form) =>
  reviewAsk(
    context,
    ask.id,
    parse(ReviewInput, { action: form.get("action"), version: Number(form.get("version")) }),
  ),
);

cardAction("redact", (context, ask) => redactAsk(context, ask.id));
