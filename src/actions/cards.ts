import { DEFAULT_UNDO_SECONDS } from "../contract/access.ts";
import type { Cards, CardsQuery } from "../contract/cards.ts";
import { Problem } from "../contract/errors.ts";
import { isUnderReview } from "../rules/authority.ts";
import { iso } from "../rules/time.ts";
import type { SessionCards } from "../session/cards.ts";
import { parkOnSession, sessionOf } from "../stubs.ts";
import { type Context, callerOf } from "./context.ts";
import { watchGuestAsks } from "./guests.ts";
import { longPoll } from "./waiting.ts";

/** The cards that a link shows, as soon as they differ from the revision `seen`, or after `wait` seconds. */
export async function followCards(context: Context, { seen, wait }: CardsQuery): Promise<Cards> {
  const { env, actor, undoSeconds } = context;
  if (actor.type === "guest") {
    const asks = await watchGuestAsks(context, seen, wait);
    const withoutRemarks = isUnderReview(context, actor.agentId);
    return {
      ...asks,
      now: iso(Date.now()),
      readerId: actor.id,
      session: null,
      undoSeconds: 0,
      withoutRemarks,
    };
  }
  const id = actor.type === "member" ? actor.onlySession : undefined;
  if (!id) throw new Problem("forbidden", "This is for the token of a link. List asks with GET /v1/asks.");
  const cards = await longPoll<SessionCards>(context, seen ? wait : 0, {
    park: () => parkOnSession(env, id, { cards: seen ?? "", caller: callerOf(context) }),
    read: (current) => sessionOf(env, id).cards(callerOf(current)),
    done: ({ revision }) => revision !== seen,
  });
  return {
    ...cards,
    now: iso(Date.now()),
    readerId: actor.id,
    undoSeconds: undoSeconds ?? DEFAULT_UNDO_SECONDS,
  };
}
