import { nullOn } from "../../client/errors.ts";
import { type Ask, type AskInput, type Holdpoint, hasCode } from "../../client/index.ts";
import { limits } from "../../contract/limits.ts";
import type { News } from "../../contract/news.ts";
import { connectAgent } from "../connection.ts";
import { progress } from "../terminal.ts";
import { titleOf } from "../workplace.ts";
import type { Patience } from "./patience.ts";

/** News is looked for after every tool call, so a server that is down must cost little. */
const NEWS_TIMEOUT_MS = 3000;

/** One conversation with a coding agent, as one run of a hook sees it. */
export class Conversation {
  readonly client: Holdpoint;
  readonly patience: Patience;
  readonly #session: string;
  readonly #folder: string;
  readonly #receipts: (() => Promise<unknown>)[] = [];

  constructor(session: string, folder: string, patience: Patience) {
    this.client = connectAgent({ connectSeconds: 3, retrySeconds: 10 });
    this.patience = patience;
    this.#session = this.client.session ?? session;
    this.#folder = folder;
  }

  /** Asks, and gives the settled ask. If the hook must stop first, it withdraws the ask and throws. */
  async ask(input: AskInput): Promise<Ask> {
    const { asks } = this.client;
    const { waiting, working } = this.patience;
    waiting.throwIfAborted();
    const expiresIn = Math.min(Math.ceil(this.patience.seconds), limits.deadlineSeconds);
    const card = { ...input, expiresIn, sessionTitle: titleOf(this.#folder), bindToSession: true };
    // Each create has a fresh key, so two identical calls are two decisions.
    const create = (session: string) => asks.create({ ...card, session }, { signal: working });
    // A conversation outlives a session that someone ended, so its later cards get a session each.
    const created =
      (await create(this.#session).catch(nullOn("session_ended"))) ??
      (await create(`${this.#session.slice(0, 200)}-${crypto.randomUUID().slice(0, 8)}`));
    progress(`holdpoint: Waiting for a person: ${created.url}`);
    const settled = await asks
      .settled(created.id, { signal: waiting })
      .catch((error) => this.#withdraw(created, error));
    if (settled.status !== "approved") this.#receipts.push(() => asks.confirm(settled, { signal: working }));
    return settled;
  }

  /** What people have said since the agent last heard, or null. */
  async news(): Promise<string | null> {
    const session = this.#session;
    const options = () => ({ once: true, signal: AbortSignal.timeout(NEWS_TIMEOUT_MS) });
    const { items, through } = await this.client.request<News>("GET", "/v1/news", {
      query: { session },
      ...options(),
    });
    if (items.length === 0) return null;
    this.#receipts.push(() =>
      this.client.request("POST", "/v1/news/heard", { body: { session, through }, ...options() }),
    );
    return ["News for you, from Holdpoint:", ...items.map(({ text }) => text)].join("\n\n");
  }

  /** Call it once the host has the reply. What gets no receipt is told again, or shows as unconfirmed. */
  async confirm(): Promise<void> {
    for (const send of this.#receipts) await send().catch(() => null);
  }

  async #withdraw({ id }: Ask, cause: unknown): Promise<Ask> {
    try {
      await this.client.asks.cancel(id, { signal: this.patience.working });
    } catch (error) {
      // Someone decided at the last moment, and the host is still listening.
      const decided = hasCode(error, "already_settled") ? error.problem?.ask : undefined;
      if (decided && this.patience.cause !== "interrupted") return decided;
    }
    throw cause;
  }
}
