const KEPT_MS = 60_000;
/** A first request that has not finished by now has died, so a repeat stops waiting for it. */
const LONGEST_WAIT_MS = 10_000;

/** A reply with no body, such as a redirect. */
export interface BareReply {
  status: number;
  headers: [name: string, value: string][];
}

type Entry = PromiseWithResolvers<BareReply | null> & { at: number };

/** The replies to recent requests, by their ids. Only in memory, since a reply's cookie may hold a secret. */
export class RecentReplies {
  private readonly entries = new Map<string, Entry>();

  /** The reply to an earlier request with this id, once it has one. Null tells the caller to act, then `finish`. */
  async begin(id: string): Promise<BareReply | null> {
    const now = Date.now();
    for (const [known, { at }] of this.entries) {
      if (now - at < KEPT_MS) break;
      this.finish(known, null);
    }
    const earlier = this.entries.get(id);
    if (!earlier) {
      this.entries.set(id, { ...Promise.withResolvers(), at: now });
      return null;
    }
    const timer = setTimeout(() => this.finish(id, null), LONGEST_WAIT_MS);
    const reply = await earlier.promise.finally(() => clearTimeout(timer));
    return reply ?? this.begin(id);
  }

  /** With null, as after a refusal, the next request with this id acts for itself. */
  finish(id: string, reply: BareReply | null): void {
    this.entries.get(id)?.resolve(reply);
    if (!reply) this.entries.delete(id);
  }
}
