import type { AskOf } from "../contract/ask.ts";
import type { Message, SessionEvent, Timeline } from "../contract/session.ts";
import { type Asks, SHORTEST_POLL_MS } from "./asks.ts";
import type { CallOptions } from "./options.ts";
import type { AskResult } from "./result.ts";
import { over } from "./socket.ts";
import { path, sleep, type Transport } from "./transport.ts";

export interface FollowOptions extends CallOptions {
  /** The `seq` of the last event already seen. */
  after?: number;
}

/** What people tell a working agent. `text` is ready to hand to a model. */
export type RunEvent = { seq: number; text: string } & (
  | { type: "message" | "mention"; message: Message }
  | { type: "child_question"; ask: AskOf<"question"> }
  | { type: "answer"; result: AskResult<"question"> }
);

/** A session's timeline until it ends. It only peeks, so an outcome seen here does not count as delivered. */
export async function* follow(
  transport: Transport,
  sessionId: string,
  { after = 0, signal }: FollowOptions,
  ownName?: string,
): AsyncGenerator<SessionEvent> {
  for (let seen = after; ; ) {
    const sentAt = Date.now();
    const request = {
      query: { after: seen, peek: true },
      wait: transport.pollSeconds,
      signal,
      patient: true,
      socket: over(ownName, { type: "events", after: seen, peek: true }),
    };
    const page = await transport.send<Timeline>("GET", path`/v1/sessions/${sessionId}/events`, request);
    yield* page.items;
    if (page.ended) return;
    if (page.after === seen) await sleep(sentAt + SHORTEST_POLL_MS - Date.now(), signal);
    seen = page.after;
  }
}

/** Null for an event that tells the agent nothing new, such as the answer to an ask that it waits on. */
export function runEventOf(event: SessionEvent, asks: Asks): RunEvent | null {
  const { seq } = event;
  if (event.type === "message") {
    const message = event.data;
    const who = message.by.type === "agent" ? `The agent ${message.by.name} (not a person)` : message.by.name;
    if (message.mentionedOn === undefined)
      return { seq, type: "message", message, text: `${who} says: ${message.text}` };
    return {
      seq,
      type: "mention",
      message,
      text: `${who} mentioned you on ${message.mentionedOn}: ${message.text}`,
    };
  }
  if (event.type !== "child.asked" && event.type !== "ask.settled") return null;
  const ask = event.data;
  if (ask.kind !== "question") return null;
  if (event.type === "child.asked") {
    const questions = ask.questions.map(({ question }) => JSON.stringify(question)).join(" ");
    return {
      seq,
      type: "child_question",
      ask,
      text: `The agent ${ask.agent.name} asks (${ask.id}): ${questions}`,
    };
  }
  if (ask.blocking || ask.outcome?.reason === "withdrawn" || ask.outcome?.reason === "session_ended")
    return null;
  const result = asks.resultOf(ask) as AskResult<"question">;
  return { seq, type: "answer", result, text: result.summary };
}
