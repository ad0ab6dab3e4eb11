import type { Ask } from "../../contract/ask.ts";
import type { Author } from "../../contract/values.ts";
import { isGuestsView, nameOf } from "./headline.ts";
import type { Said } from "./outcome.ts";
import { relativeTime } from "./time.ts";
import { fill, WORDS, type Words } from "./words.ts";

/** Whom an open, routed ask is for, and how far it has got. */
export interface Routing {
  /** "For Finance, except Rita". */
  audience: string;
  /** "Fay approved. 1 more approval is needed." Null where one person decides. */
  progress: string | null;
  /** `text` is `label` and then the time that is left until `at`. */
  escalation: { label: string; at: string; text: string } | null;
  /** That the quorum cannot be reached. */
  warning: string | null;
  /** What those who have approved wrote. */
  comments: Said[];
}

const NAMES_SHOWN = 5;

function listed(names: string[], words: Words): string {
  const last = names.at(-1) ?? "";
  return names.length < 2 ? last : fill(words["route.and"], { others: names.slice(0, -1).join(", "), last });
}

/** A rule may name a group or a member that does not exist, which then has no name. */
export function addresseesInWords(
  addressees: string[],
  names: Record<string, string>,
  words = WORDS,
): string {
  const all = addressees.map((one) => names[one] ?? one.replace(/^group:/i, ""));
  const more = fill(words["route.more"], { count: all.length - NAMES_SHOWN });
  return listed(all.length > NAMES_SHOWN + 1 ? [...all.slice(0, NAMES_SHOWN), more] : all, words);
}

export const approversInWords = (approvers: Author[], words = WORDS): string =>
  listed(
    approvers.map((one) => nameOf(one, words)),
    words,
  );

function stillNeeded({ route, votes = [] }: Ask, words: Words): string {
  const count = (route?.quorum ?? 1) - votes.length;
  if (votes.length === 0) return fill(words["route.needs"], { count });
  return fill(words[count === 1 ? "route.needsOneMore" : "route.needsMore"], { count });
}

/** For someone whose approval has left the ask short of its quorum. */
export const voteCounted = (ask: Ask, words = WORDS): string =>
  `${words["route.counted"]} ${stillNeeded(ask, words)}`;

export const hasVoted = ({ outcome, votes = [] }: Ask, readerId?: string): boolean =>
  !outcome && votes.some(({ by }) => by.id === readerId);

/** The comments of the votes, but for the one that settled the ask, which is the outcome's own. */
export function voteComments({ votes = [], outcome }: Ask, words = WORDS): Said[] {
  return votes.flatMap(({ by, comment }) =>
    comment && !(outcome?.by?.id === by.id && outcome.comment === comment)
      ? { label: fill(words["route.comment"], { who: nameOf(by, words) }), text: comment }
      : [],
  );
}

export function routingOf(ask: Ask, now: number, words = WORDS): Routing | null {
  const { route, votes = [], outcome } = ask;
  if (outcome) return null;
  if (!route) {
    if (ask.kind !== "question" || ask.guest === undefined || isGuestsView(ask)) return null;
    const audience = fill(words["route.for"], { who: fill(words.guest, { name: ask.guest }) });
    return { audience, progress: null, escalation: null, warning: null, comments: [] };
  }
  const { to, except, quorum, escalate, escalatesAt } = route;
  const names = { ...route.names, ...(ask.guest && { guest: fill(words.guest, { name: ask.guest }) }) };
  const named = (addressees: string[]) => addresseesInWords(addressees, names, words);
  const approved = fill(words["route.approved"], {
    who: approversInWords(
      votes.map(({ by }) => by),
      words,
    ),
  });
  const dueAfter = escalatesAt ? Date.parse(escalatesAt) - Date.parse(ask.createdAt) : null;
  const next = escalate.filter(({ after }) => Math.round(after * 1000) === dueAfter);
  const label = fill(words["route.escalates"], { who: named(next.flatMap((step) => step.to)) });
  return {
    audience: fill(words[except.length > 0 ? "route.forExcept" : "route.for"], {
      who: named(to),
      except: named(except),
    }),
    progress: quorum > 1 ? (votes.length > 0 ? `${approved} ` : "") + stillNeeded(ask, words) : null,
    escalation: escalatesAt
      ? {
          label,
          at: escalatesAt,
          text: `${label} ${relativeTime(Date.parse(escalatesAt), now, true, words)}`,
        }
      : null,
    warning: route.unreachable ? words[quorum > 1 ? "route.unreachable" : "route.nobody"] : null,
    comments: voteComments(ask, words),
  };
}

/** For a door that draws plain text. */
export function routingLines(routing: Routing | null): string[] {
  if (!routing) return [];
  const { audience, progress, escalation, warning } = routing;
  return [audience, progress, escalation?.text, warning].flatMap((line) => line ?? []);
}
