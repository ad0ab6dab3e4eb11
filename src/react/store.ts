// The connection to Holdpoint, and what it last said.
import type { Ask } from "../contract/ask.ts";
import type { Cards } from "../contract/cards.ts";
import { Failure, failureOf } from "./failure.ts";
import { slipGuard } from "./slips.ts";

/** A function is called at the start, and again whenever its token has expired. */
export type Token = string | (() => string | Promise<string>);

export interface State {
  cards?: Cards;
  failure?: Failure;
  /** The server's time at the last change. */
  now: number;
}

/** An embed's or a guest's. Every other credential can do too much to be in a browser. */
const LINK_TOKEN = /^hp[et]_/;
const WAIT_SECONDS = 25;
const TIMEOUT_MS = 40_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 8000;

export type Store = ReturnType<typeof createStore>;

export function createStore(url: string, source: { current: Token }, initial?: Cards) {
  const first: State = { cards: initial, now: initial ? Date.parse(initial.now) : 0 };
  const listeners = new Set<() => void>();
  let state = first;
  let minted: Promise<string> | undefined;
  let clockSkew = 0;
  let sending = 0;

  const now = () => Date.now() + clockSkew;

  function update(change: Partial<State>): void {
    state = { ...state, ...change, now: now() };
    for (const listener of listeners) listener();
  }

  async function request<Reply>(path: string, init: RequestInit, renewed = false): Promise<Reply> {
    const given = source.current;
    if (typeof given === "function") minted ??= Promise.resolve().then(given);
    const used = minted;
    // Requests that meet the same expiry share one new token.
    const forget = () => {
      if (used === minted) minted = undefined;
    };
    try {
      const token = typeof given === "function" ? await used : given;
      if (!LINK_TOKEN.test(token ?? "")) throw new Failure("error.token");
      const response = await fetch(`${url.replace(/\/+$/, "")}/v1/${path}`, {
        ...init,
        // Chromium holds a cacheable request for 20 s behind another to the same address, even another reader's.
        cache: "no-store",
        headers: { ...init.headers, Authorization: `Bearer ${token}` },
        signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(init.signal ? [init.signal] : [])]),
      });
      const body = await response.json();
      if (response.ok) return body;
      if (response.status === 401) {
        forget();
        if (used && !renewed) return request(path, init, true);
      }
      throw failureOf(body);
    } catch (error) {
      await used?.then((token) => LINK_TOKEN.test(token) || forget(), forget);
      throw error instanceof Failure ? error : new Failure("error.offline");
    }
  }

  /** A list can be a moment behind the reply to a decision. */
  const newer = (ask: Ask, others: Ask[] = []) =>
    others.find(({ id, version }) => id === ask.id && version > ask.version) ?? ask;

  async function follow(signal: AbortSignal): Promise<void> {
    for (let seen = "", retryMs = FIRST_RETRY_MS; !signal.aborted; ) {
      try {
        const cards = await request<Cards>(`cards?wait=${WAIT_SECONDS}&seen=${encodeURIComponent(seen)}`, {
          signal,
        });
        if (seen && !sending) slipGuard.expectOthersChange();
        // Only a wait proves that all is well: a busy server still answers the first read.
        if (seen) retryMs = FIRST_RETRY_MS;
        [seen, clockSkew] = [cards.revision, Date.parse(cards.now) - Date.now()];
        const known = state.cards?.readerId === cards.readerId ? state.cards.items : [];
        update({
          cards: { ...cards, items: cards.items.map((ask) => newer(ask, known)) },
          failure: undefined,
        });
      } catch (error) {
        if (signal.aborted) return;
        const failure = error as Failure;
        // After a refusal, the cards are no longer this reader's to see.
        update({ failure, cards: failure.problem ? undefined : state.cards });
        await new Promise((resume) => setTimeout(resume, retryMs));
        [seen, retryMs] = ["", Math.min(retryMs * 2, LONGEST_RETRY_MS)];
      }
    }
  }

  function keep(ask: Ask | undefined): void {
    const { cards } = state;
    const items = cards?.items.map((one) => (one.id === ask?.id ? newer(ask, [one]) : one)) ?? [];
    if (cards) update({ cards: { ...cards, items } });
  }

  return {
    now,
    request,
    follow,
    read: () => state,
    /** What the server rendered. */
    readFirst: () => first,
    subscribe(listener: () => void) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    /** Acts on an ask, and shows it as the reply or the refusal has it. */
    async send(path: string, body: object, key: string): Promise<Ask> {
      sending++;
      try {
        const headers = { "Idempotency-Key": key };
        const ask = await request<Ask>(path, { method: "POST", headers, body: JSON.stringify(body) });
        keep(ask);
        return ask;
      } catch (error) {
        keep((error as Failure).problem?.ask);
        throw error;
      } finally {
        sending--;
      }
    },
  };
}
