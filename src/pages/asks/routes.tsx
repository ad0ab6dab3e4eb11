import { Hono } from "hono";
import type { Context } from "../../actions/context.ts";
import { cancelAsk, decideAsk } from "../../actions/decide-ask.ts";
import { steerFromAsk } from "../../actions/inbox.ts";
import { readAsk } from "../../actions/read-asks.ts";
import { redactAsk, reviewAsk } from "../../actions/review-ask.ts";
import type { Ask } from "../../contract/ask.ts";
import { CancelInput, ReviewInput } from "../../contract/decision.ts";
import { Problem, parse } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { MessageInput } from "../../contract/session.ts";
import { Card } from "../card/card.tsx";
import { tooLate } from "../../rules/card/outcome.ts";
import { refuseForm } from "../errors.tsx";
import { keyOf, readForm } from "../form-data.ts";
import { fragment, seeOther } from "../respond.tsx";
import { Notice } from "../ui/notice.tsx";
import { isHtmx, type Web, type WebContext } from "../web.ts";
import { decisionFrom, explainOnCard, safeToShow } from "./decision.ts";
import { askPage } from "./page.tsx";

/** A form spends up to three bytes on each byte of an edited call. */
const FORM_BYTES = 2 * limits.bodyBytes;

const REVIEWED_MEANWHILE = "This changed while you were reading it. Here it is as it stands now.";

async function refuse(
  c: WebContext,
  problem: Problem,
  before: Ask,
  form: URLSearchParams,
): Promise<Response> {
  const { context } = c.var;
  const { status } = problem.body;
  const settled = problem.body.ask;
  if (!settled && problem.code !== "answer_held" && before.held === null) {
    const reason = explainOnCard(problem, before);
    if (isHtmx(c)) return refuseForm(c, problem, reason);
    const notice = <Notice tone="danger">{reason}</Notice>;
    return askPage(c, before, { status, notice, typed: safeToShow(form, problem, before) });
  }
  // The ask has moved on, so the person is shown it as it is now.
  const ask = settled ?? (await readAsk(context, before.id));
  const late = form.has("version") ? REVIEWED_MEANWHILE : tooLate(ask, context.actor.id);
  const reason = settled ? late : problem.message;
  const notice = (
    <div role="alert">
      <Notice tone="warn">{reason}</Notice>
    </div>
  );
  return isHtmx(c)
    ? fragment(c, <Card ask={ask} notice={notice} />, status)
    : askPage(c, ask, { status, notice });
}

type Act = (context: Context, ask: Ask, form: URLSearchParams) => Promise<Ask>;

export const askRoutes = new Hono<Web>();

/** One of a card's forms. The reply is the card as it then stands. */
function cardAction(name: string, act: Act): void {
  askRoutes.post(`/asks/:id/${name}`, async (c) => {
    const form = await readForm(c, FORM_BYTES);
    const before = await readAsk(c.var.context, c.req.param("id"));
    try {
      const ask = await act(c.var.context, before, form);
      if (isHtmx(c)) return fragment(c, <Card ask={ask} />, ask.held === "answer" ? 202 : 200);
      return seeOther(c, `${c.var.frame?.base ?? ""}/asks/${ask.id}`);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return refuse(c, error, before, form);
    }
  });
}

askRoutes.get("/asks/:id", async (c) => askPage(c, await readAsk(c.var.context, c.req.param("id"))));

askRoutes.get("/asks/:id/card", async (c) =>
  fragment(c, <Card ask={await readAsk(c.var.context, c.req.param("id"))} />),
);

cardAction("answer", (context, ask, form) =>
  decideAsk(context, ask.id, decisionFrom(form, ask), keyOf(form)),
);

cardAction("steer", (context, ask, form) =>
  steerFromAsk(context, ask, parse(MessageInput, { text: form.get("message") ?? "" }), keyOf(form)),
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
