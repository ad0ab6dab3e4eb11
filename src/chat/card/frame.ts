// What surrounds an ask's own words in any chat: its heading, its state, and how it ended.

import type { Ask } from "../../contract/ask.ts";
import { headlineOf } from "../../rules/ask/headline.ts";
import { resultOf, verdictOf } from "../../rules/card/outcome.ts";
import { routingOf } from "../../rules/card/routing.ts";
import { fingerprint } from "../../rules/ids.ts";
import type { Limits } from "../service.ts";
import { answersOf, shown } from "./body.ts";
import { BLANK, type Draft } from "./draft.ts";
import { type Move, screenOf } from "./screen.ts";
import { bold, excerpt, italic, lines, link, paragraphs, plain, type Span } from "./text.ts";

export const NOT_YOURS = "This ask is gone, or is no longer yours to answer.";
export const WAITING_FOR_REVIEW = "An answer is waiting for an admin's review.";

/** An ask's id, short enough to type and to fit Telegram's 64 bytes for a button. */
export const shortId = (askId: string): string => fingerprint(askId, 8);

export function buttonData(askId: string, { turn }: Draft, move: Move): string {
  return [shortId(askId), turn, move.verb, ...("index" in move ? [move.index] : [])].join(":");
}

export const brief = (text: string, max: number): string => excerpt(shown(text).replace(/\s+/g, " "), max);

/** A bold line, and under it which of the agent's runs this is. */
function headingOf({ session, task }: Ask, title: string, agentName?: string): Span[] {
  const where = [agentName, session.title, task && `Task ${task}`].flatMap((text) =>
    text ? brief(text, 60) : [],
  );
  return lines([bold(title)], [italic(where.join(" · "))]);
}

const utc = (time: string) => `${time.slice(0, 16).replace("T", " ")} UTC`;

/** Whom a routed ask is for, who has approved so far, and when it escalates. */
function routeOf(ask: Ask): Span[] {
  const routing = routingOf(ask, Date.now());
  if (!routing) return [];
  const { audience, progress, escalation, warning } = routing;
  return lines(
    [plain(brief(audience, 80))],
    [bold(brief(progress ?? "", 120))],
    // A message does not tick, so it gives the time and not what is left of it.
    escalation ? [plain(`${brief(escalation.label, 60)} at ${utc(escalation.at)}`)] : [],
    [plain(warning ?? "")],
  );
}

/** An open ask's messages: each page under a heading, and the last above a footer. */
export function framed(ask: Ask, pages: Span[][], hints: Span[]): Span[][] {
  const footer = lines(
    routeOf(ask),
    hints,
    [plain(ask.expiresAt ? `Expires ${utc(ask.expiresAt)}` : "")],
    [link(ask.url)],
  );
  return pages.map((page, index) => {
    const part = pages.length > 1 ? ` (${index + 1}/${pages.length})` : "";
    const heading = headingOf(ask, brief(headlineOf(ask.agent.name, ask), 110) + part);
    return paragraphs(heading, page, index === pages.length - 1 ? footer : []);
  });
}

/** For an ask whose own text the service would not take. */
export const linkText = (ask: Ask): Span[] => [
  plain("An agent is waiting for you. Answer on the web.\n"),
  link(ask.url),
];

/** One sentence on how it ended. */
export const outcomeOf = (ask: Ask): string => `${verdictOf(ask).sentence}.`;

function recordOf(ask: Ask, limits: Limits): Span[] {
  // Of an edited call, the record is what was approved.
  const approved =
    ask.kind === "approval" && ask.outcome?.edited
      ? { ...ask, tool: { ...ask.tool, arguments: ask.outcome.arguments ?? null } }
      : ask;
  if (ask.kind !== "question") return screenOf(approved, BLANK, limits).pages.at(-1) ?? [];
  const given = ask.questions.map(({ id }) => {
    const { skipped, ...answer } = ask.outcome?.answers?.[id] ?? {};
    return skipped ? { skipped } : answer;
  });
  return answersOf(ask.questions, given, limits.pageChars - 200);
}

/** The outcome comes first, so that nobody who scrolls past takes it for an open ask. */
export function settledText(ask: Ask, limits: Limits): Span[] {
  const { text, comment, message } = ask.outcome ?? {};
  const said = [text, comment, message].filter(Boolean).join("\n");
  const heading = headingOf(ask, brief(outcomeOf(ask), 140), ask.agent.name);
  const result = resultOf(ask);
  // The record may fill a page, so a comment and a result share what is left of the message.
  const words = said
    ? [bold(text ? "Answer: " : "Comment: "), plain(excerpt(shown(said), result ? 100 : 300))]
    : [];
  const went = result
    ? lines([bold(brief(result.text, 120))], [plain(brief(result.summary ?? "", 100))])
    : [];
  return paragraphs(heading, went, recordOf(ask, limits), words, [link(ask.url)]);
}
