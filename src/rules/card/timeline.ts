import type { Ask } from "../../contract/ask.ts";
import type { Session, SessionEvent } from "../../contract/session.ts";
import { nameOf } from "./headline.ts";
import { outcomeLine, type Tone, type Verdict, verdictOf } from "./outcome.ts";
import { fill, WORDS, type Words } from "./words.ts";

/** One event of a session's timeline, whoever draws it. */
export interface TimelineEntry {
  title: string;
  icon: Verdict["icon"] | "play";
  tone?: Tone;
  /** The ask that it is about. */
  ask?: Ask;
}

/** "Lost contact" or "Stopped by Ada". */
export const endingOf = ({ endReason, endedBy }: Session, words = WORDS): string =>
  endedBy
    ? fill(words["ended.stopped"], { who: endedBy.name })
    : (endReason && words[`ended.${endReason}`]) || words.ended;

/** Null for an event of a newer kind: a client can be older than its server. */
export function entryOf(event: SessionEvent, words = WORDS): TimelineEntry | null {
  const say = (word: keyof Words, values: Record<string, string> = {}) => fill(words[word] ?? word, values);
  switch (event.type) {
    case "session.started":
      return { icon: "play", title: say(event.data.resume ? "event.resumed" : "event.started") };
    case "session.ended":
      return { icon: "dash", title: endingOf(event.data, words) };
    case "message": {
      const { by, cancelled, mentionedOn: task = "" } = event.data;
      const word = task ? "event.mentioned" : cancelled.length > 0 ? "event.steered" : "event.message";
      return { icon: "note", tone: "info", title: say(word, { who: nameOf(by, words), task }) };
    }
    case "tool.allowed":
      return { icon: "check", title: say("event.allowed", { tool: event.data.tool }) };
    case "tool.denied":
      return { icon: "cross", tone: "danger", title: say("event.denied", { tool: event.data.tool }) };
    case "ask.consumed":
      return { icon: "check", title: say("event.consumed", { who: event.data.agent.name }) };
    case "ask.settled":
      return { ...verdictOf(event.data, words), title: outcomeLine(event.data, words), ask: event.data };
    case "ask.created":
    case "child.asked": {
      const ask = event.data;
      const { name } = ask.agent;
      const who = event.type === "child.asked" ? say("event.child", { name }) : name;
      return { icon: ask.kind, title: say(`event.${ask.kind}`, { who }), ask };
    }
    default:
      return null;
  }
}
