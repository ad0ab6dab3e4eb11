import { EventEmitter, once } from "node:events";
import type { Ask, Holdpoint, SessionEvent } from "../../client/index.ts";

/**
 * What has happened in a session. It only peeks: an answer that a supervisor has seen but not passed to its command
 * must still count as unheard, so that the task resumes if the run ends now.
 */
export class SessionWatch {
  /** The reason, once the session has ended. */
  ended: string | null = null;
  readonly #client: Holdpoint;
  readonly #sessionId: string;
  readonly #onEvent: (event: SessionEvent) => void;
  readonly #asks = new Map<string, Ask>();
  readonly #changes = new EventEmitter();
  readonly #closed = new AbortController();
  #failure: unknown = null;
  #after = 0;

  constructor(client: Holdpoint, sessionId: string, onEvent: (event: SessionEvent) => void) {
    this.#client = client;
    this.#sessionId = sessionId;
    this.#onEvent = onEvent;
    this.#follow().catch((error: unknown) => {
      this.#failure = error;
      this.#changes.emit("change");
    });
  }

  get asks(): Ask[] {
    return [...this.#asks.values()];
  }

  /** Reads up to this moment. */
  async catchUp(signal: AbortSignal): Promise<void> {
    for (;;) {
      const after = this.#after;
      const page = await this.#client.sessions.timeline(this.#sessionId, { after, peek: true }, { signal });
      for (const event of page.items) this.#take(event);
      if (page.after <= after) return;
      this.#after = Math.max(this.#after, page.after);
    }
  }

  async until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    while (!condition() && this.ended === null) {
      if (this.#failure) throw this.#failure;
      await once(this.#changes, "change", { signal });
    }
  }

  close(): void {
    this.#closed.abort();
  }

  async #follow(): Promise<void> {
    for await (const event of this.#client.sessions.follow(this.#sessionId, {
      signal: this.#closed.signal,
    })) {
      this.#take(event);
    }
  }

  #take(event: SessionEvent): void {
    if (event.seq <= this.#after) return;
    this.#after = event.seq;
    if (event.type === "session.ended") this.ended = event.data.endReason;
    if (event.type === "ask.created" || event.type === "ask.settled" || event.type === "ask.consumed") {
      this.#asks.set(event.data.id, event.data);
    }
    this.#onEvent(event);
    this.#changes.emit("change");
  }
}
