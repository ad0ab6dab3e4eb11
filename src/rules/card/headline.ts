import type { Ask, AskOf } from "../../contract/ask.ts";
import type { Author } from "../../contract/values.ts";
import { filesOf, planOf, subjectOf } from "./call.ts";
import { fill, WORDS, type Words } from "./words.ts";

/** One line for a list, short enough that no row can be large. */
export function clip(text: string, most = 140): string {
  const line = text
    .slice(0, most * 4)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
    .trim();
  const cut = line.length > most || text.length > most * 4;
  return cut ? `${line.slice(0, most).replace(/[\uD800-\uDBFF]$/, "")}…` : line;
}

export function nameOf(author: Author | null, words = WORDS): string {
  if (!author) return words.nobody;
  return author.type === "member" ? author.name : fill(words[author.type], { name: author.name });
}

/** Whether this is an ask as its guest reads it, with nothing of the run behind it. */
export const isGuestsView = ({ session }: Ask): boolean => session.id === "";

/** A coding agent's turn is over, and a reply would continue it. */
export const isFollowUp = (ask: { kind: Ask["kind"]; followUp?: boolean }): boolean => ask.followUp === true;

/** A client can be older than its server, and so meet a kind that it has no word for. */
export const kindOf = (ask: Ask, words = WORDS): string =>
  isFollowUp(ask) ? words["followUp.kind"] : (words[`kind.${ask.kind}`] ?? ask.kind);

/** A session's title, or else its name. One that the server made up is cut to what tells it from the others. */
export function sessionLabel({ title, name }: Ask["session"], words = WORDS): string {
  const id = /^(?:ask|run)-([a-z2-7]{6})[a-z2-7]{10,14}$/.exec(name)?.[1];
  return title ?? (id ? fill(words.run, { id }) : name);
}

/** As much of a path as fits a phone's line. A list cuts a line's end, which is where the file's name is. */
const PATH_CHARS = 32;

function shortPath(path: string): string {
  if (path.length <= PATH_CHARS) return path;
  const folder = path.slice(-PATH_CHARS).search(/[\\/]/);
  const from = folder < 0 ? path.search(/[\\/][^\\/]*$/) : path.length - PATH_CHARS + folder;
  return from > 0 ? `…${path.slice(from)}` : path;
}

function callHeadline(ask: AskOf<"approval">, words: Words, plain: (markdown: string) => string): string {
  const { name } = ask.tool;
  const args = ask.outcome?.edited ? (ask.outcome.arguments ?? null) : ask.tool.arguments;
  const plan = planOf({ name, arguments: args });
  if (plan) return clip(fill(words["headline.plan"], { title: plain(/[^\s#].*/.exec(plan)?.[0] ?? "") }));
  const [file, ...others] = filesOf(args);
  const subject = file ? shortPath(file) : subjectOf(args);
  const first = clip(subject ? `${name}: ${subject}` : name);
  return others.length > 0 ? fill(words["headline.more"], { first, count: others.length }) : first;
}

/**
 * What an ask is about, in one line. Of an edited call, it is what was approved.
 * `plain` turns Markdown into text, where the caller has a parser.
 */
export function headlineOf(ask: Ask, words = WORDS, plain = (markdown: string) => markdown): string {
  if (ask.redacted) return fill(words["headline.redacted"], { kind: kindOf(ask, words) });
  switch (ask.kind) {
    case "question": {
      if (ask.followUp && ask.conversation?.lastMessage) return clip(plain(ask.conversation.lastMessage));
      const [first, count] = [clip(ask.questions[0]?.question ?? ""), ask.questions.length - 1];
      return count > 0 ? fill(words["headline.more"], { first, count }) : first;
    }
    case "approval":
      return callHeadline(ask, words, plain);
    case "assist":
      return clip(ask.needs);
    case "secret":
      return clip(`${ask.name}: ${ask.needs}`);
    case "note":
      return clip(plain(ask.text));
    default:
      return words["headline.unknown"];
  }
}

/** What tells a run from the others that ask the same thing. */
export const runLabel = ({ agent, session, task }: Ask, words = WORDS): string =>
  [agent.name, sessionLabel(session, words), task]
    .filter(Boolean)
    .map((part) => clip(part ?? "", 60))
    .join(" · ");
