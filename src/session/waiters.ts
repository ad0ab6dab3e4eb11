import type { SocketWait } from "../contract/socket.ts";
import { type Caller, isAgent } from "../rules/access.ts";
import { markSent } from "../rules/ask/delivery.ts";
import { type AskState, isPending } from "../rules/ask/state.ts";
import { type Reader, viewAsk } from "../rules/ask/view.ts";
import { mayRead, maySeeSession } from "../rules/audience.ts";
import { printJson } from "../rules/large-calls.ts";
import { renew } from "../rules/session/clock.ts";
import { isFinished, revisionOf } from "../rules/session/state.ts";
import { acceptSocket, hangUp, openSockets, trySend } from "../storage/park.ts";
import { cardsRevision } from "./cards.ts";
import type { SessionChange } from "./change.ts";
import type { Connection, Sockets } from "./sockets.ts";

/** What a parked request waits for: an ask to settle, an event after a given one, or any change. */
export type Watch = { caller: Caller } & (
  | { askId: string }
  | { after: number }
  | { revision: string }
  | { cards: string }
);

/** Sent in place of an ask: the waiter reads for itself. */
const READ_AGAIN = "";

const TIMELINE = "timeline";
const ANY_CHANGE = "any";
const AGENT = "agent";
const LARGEST_PUSH = 200_000;

type WakeSocket = (connection: Connection, wait: SocketWait, outcome?: string) => Promise<void>;

/**
 * The asking agent is sent its outcome with the wake, which saves it a second call and the session a second
 * write. Undefined if the outcome is too large for that.
 */
function push(change: SessionChange, ask: AskState, agent: Reader): string | undefined {
  const outcome = printJson(viewAsk(ask, agent));
  if (outcome.length > LARGEST_PUSH) return undefined;
  change.save(markSent(ask, true));
  // The agent was here until now, and makes no second call to say so.
  change.session = renew(change.session, change.now);
  return outcome;
}

/** Whoever waits on a session: requests parked in the Worker, and agents' sockets. Both outlast its sleep. */
export class Waiters {
  constructor(
    private readonly state: DurableObjectState,
    private readonly sockets: Sockets,
    private readonly wakeSocket: WakeSocket,
  ) {}

  get agentWaiting(): boolean {
    return openSockets(this.state, AGENT).length > 0 || this.sockets.agentWaiting;
  }

  /** Checks and accepts in one step, so that no change can fall between the two. */
  admit(change: SessionChange, watch: Watch): Response | null {
    const { session } = change;
    const { actor, origin } = watch.caller;
    const own = isAgent(actor, session.agent.id);
    const accept = (tag: string) =>
      acceptSocket(this.state, own ? [tag, AGENT] : [tag], own ? { actor, origin } : null);
    if ("askId" in watch) {
      const ask = change.ask(watch.askId);
      return ask && isPending(ask) && mayRead(ask, actor) ? accept(ask.id) : null;
    }
    if ("cards" in watch)
      return maySeeSession(session, actor) && cardsRevision(change) === watch.cards
        ? accept(ANY_CHANGE)
        : null;
    if ("revision" in watch)
      return maySeeSession(session, actor) && revisionOf(session) === watch.revision
        ? accept(ANY_CHANGE)
        : null;
    return maySeeSession(session, actor) && session.lastSeq <= watch.after && !isFinished(session)
      ? accept(TIMELINE)
      : null;
  }

  /** Works out who wakes, and returns the step that wakes them once the change is committed. */
  prepare(change: SessionChange): () => void {
    const wakes: [WebSocket, string][] = [];
    const socketWakes: Parameters<WakeSocket>[] = [];
    const held = (change.events.length > 0 ? this.sockets.open : []).flatMap((connection) =>
      connection.waits.map((wait) => ({ connection, wait })),
    );
    for (const { event } of [...change.events]) {
      const ask = event.type === "ask.settled" ? change.ask(event.askId) : undefined;
      if (!ask) continue;
      for (const socket of openSockets(this.state, ask.id)) {
        const agent: Reader | null = socket.deserializeAttachment();
        wakes.push([socket, (agent && push(change, ask, agent)) ?? READ_AGAIN]);
      }
      for (const { connection, wait } of held) {
        if (wait.type !== "wait" || wait.askId !== ask.id) continue;
        const { reader } = connection.peer;
        const outcome = connection.isLive ? push(change, ask, reader) : printJson(viewAsk(ask, reader));
        socketWakes.push([connection, wait, outcome]);
      }
    }
    for (const { connection, wait } of held) if (wait.type === "events") socketWakes.push([connection, wait]);
    if (change.events.length > 0)
      for (const socket of openSockets(this.state, TIMELINE)) wakes.push([socket, READ_AGAIN]);
    for (const socket of openSockets(this.state, ANY_CHANGE)) wakes.push([socket, READ_AGAIN]);
    return () => {
      for (const wake of socketWakes) void this.wakeSocket(...wake);
      for (const [socket, message] of wakes) {
        trySend(socket, message);
        hangUp(socket);
      }
    };
  }
}
