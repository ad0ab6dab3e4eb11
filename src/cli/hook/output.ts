import type { Ask } from "../../client/index.ts";
import type { News } from "../../contract/news.ts";
import { briefly, type Conversation } from "./conversation.ts";

const NEWS = "News for you, from Holdpoint:";
const TO_BE_CONTINUED = "\n\n[Holdpoint cut this message here. The rest follows at your next step.]";
const CONTINUED = "The rest of the message from Holdpoint:\n\n";

/** A request that tells the server that something has reached the model. */
export interface Receipt {
  route: string;
  body: object;
}

/** The longest start of the text that has at most this many bytes. */
function head(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

/** The text that one run of a hook gives the model. It sends no receipt for more than the client takes. */
export class Output {
  readonly #of: Conversation;
  #receipts: Receipt[] = [];
  #rest: string | undefined;
  #tookRest = false;

  constructor(of: Conversation) {
    this.#of = of;
  }

  /** The reply carries this ask's outcome. An approval's receipt is its claim, which is sent before the reply. */
  carries({ id, status, outcome }: Ask): void {
    if (status === "approved") return;
    this.#receipts.push({ route: `/v1/asks/${id}/consumed`, body: { digest: outcome?.digest } });
  }

  /** As much of the text as the client takes, less `reserved` bytes. The next hook brings the rest. */
  fit(text: string, reserved = 0): string {
    const bytes = this.#of.client.outputBytes - reserved;
    if (Buffer.byteLength(text) <= bytes) return text;
    const part = head(text, bytes - TO_BE_CONTINUED.length);
    this.#rest = text.slice(part.length);
    return part + TO_BE_CONTINUED;
  }

  /** What people have said that the model has yet to hear, or null. Call it after a report. */
  async news(reserved = 0): Promise<string | null> {
    const { client, holdpoint, lastSeq, session, state } = this.#of;
    const rest = state.get("rest");
    if (rest) {
      this.#tookRest = true;
      this.#receipts.push(...rest.receipts);
      return this.fit(CONTINUED + rest.text, reserved);
    }
    if (lastSeq !== undefined && lastSeq === state.get("quietAt")) return null;
    const news = await holdpoint.request<News>("GET", "/v1/news", { query: { session }, ...briefly() });
    let text = NEWS;
    let through = news.through;
    for (const item of news.items) {
      const longer = `${text}\n\n${item.text}`;
      if (text !== NEWS && Buffer.byteLength(longer) > client.outputBytes - reserved) {
        through = item.seq - 1;
        break;
      }
      text = longer;
    }
    if (text === NEWS) {
      if (lastSeq !== undefined) state.set("quietAt", lastSeq);
      return null;
    }
    this.#receipts.push({ route: "/v1/news/heard", body: { session, through } });
    return this.fit(text, reserved);
  }

  /** Call it once the client has the reply. What gets no receipt is told again, or shows as unconfirmed. */
  async confirm(): Promise<void> {
    const { state } = this.#of;
    if (this.#rest !== undefined) {
      // Another message may be part told already, and this one's rest then goes behind it.
      const earlier = this.#tookRest ? undefined : state.get("rest");
      const text = earlier ? `${earlier.text}\n\n${CONTINUED}${this.#rest}` : this.#rest;
      return state.set("rest", { text, receipts: [...(earlier?.receipts ?? []), ...this.#receipts] });
    }
    if (this.#tookRest) state.delete("rest");
    for (const { route, body } of this.#receipts)
      await this.#of.holdpoint.request("POST", route, { body, ...briefly(), once: false }).catch(() => null);
  }
}
