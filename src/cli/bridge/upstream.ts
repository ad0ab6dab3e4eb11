import { baseUrlOf, credentialOf } from "../../client/options.ts";
import { noReply } from "../../client/reply.ts";
import { sleep } from "../../client/transport.ts";
import { MCP_WAIT_SECONDS } from "../../contract/mcp.ts";

const RETRY_MS = 500;
/** How late a reply may be, past the wait, before its connection counts as hung. */
const GRACE_MS = 8000;

export interface RpcMessage {
  jsonrpc?: string;
  id?: string | number | null;
  method?: string;
  params?: { name?: unknown; arguments?: unknown; requestId?: unknown; _meta?: Record<string, unknown> };
  result?: {
    protocolVersion?: string;
    structuredContent?: { status?: string; code?: string; id?: string; claim?: string; session?: string };
    _meta?: Record<string, unknown>;
  };
  error?: { code: number; message: string };
}

/** The server refused the request itself, so sending it again would not help. */
export class Refusal extends Error {}

/** Holdpoint puts each event of a stream on one line, and sends nothing but the response. */
async function messageOf(response: Response): Promise<RpcMessage> {
  const text = await response.text();
  const streamed = response.headers.get("content-type")?.includes("text/event-stream");
  let body: (RpcMessage & { detail?: string }) | null = null;
  try {
    body = JSON.parse((streamed ? /^data: ?(\{.*?)\r?(?=\n)/ms.exec(text)?.[1] : text) ?? "");
  } catch {
    // A stream that was cut short, or a proxy's page.
  }
  if (body?.jsonrpc) return body;
  const { status } = response;
  const said = body?.detail ?? `it replied ${status}, and not as Holdpoint does`;
  throw status >= 300 && status < 500 && status !== 408 && status !== 429
    ? new Refusal(said)
    : new Error(said);
}

/** The server's /mcp. */
export class Upstream {
  readonly #url: string;
  readonly #authorization: string;

  constructor({ url, key }: { url: string; key: string }) {
    this.#url = baseUrlOf(url);
    this.#authorization = `Bearer ${credentialOf({ key })}`;
  }

  /**
   * Sends the client's own bytes, so that no number changes on the way. Through an outage it sends them again
   * under the same key, and asks each time to wait only for what is left of `seconds`.
   */
  async send(
    body: string,
    headers: Record<string, string>,
    signal: AbortSignal,
    seconds = MCP_WAIT_SECONDS,
  ): Promise<RpcMessage> {
    const until = Date.now() + seconds * 1000;
    for (;;) {
      const leftMs = Math.max(0, until - Date.now());
      try {
        const response = await fetch(`${this.#url}/mcp`, {
          method: "POST",
          headers: {
            ...headers,
            authorization: this.#authorization,
            accept: "application/json, text/event-stream",
            "content-type": "application/json",
            prefer: `wait=${Math.floor(leftMs / 1000)}`,
          },
          body,
          redirect: "manual",
          signal: AbortSignal.any([signal, AbortSignal.timeout(leftMs + GRACE_MS)]),
        });
        const message = await messageOf(response);
        if (message.result?.structuredContent?.code !== "unavailable" || Date.now() >= until) return message;
      } catch (error) {
        if (error instanceof Refusal || signal.aborted) throw error;
        if (Date.now() >= until) throw noReply(error, this.#url).error;
      }
      await sleep(RETRY_MS, signal);
    }
  }
}
