import { z } from "zod";
import { fetchWithin } from "../../delivery/post.ts";
import type { Env } from "../../env.ts";
import { MINUTE, SECOND } from "../../rules/time.ts";
import { describeError, log } from "../../storage/log.ts";
import { type SlackFailure, slackApi } from "../api.ts";

/** A socket that died in silence, as when a laptop slept, looks open, and Workers cannot ping. So none is kept long. */
const LIFETIME = 5 * MINUTE;
const CLOSING_GRACE = 3 * SECOND;

const Envelope = z.object({
  type: z.string(),
  envelope_id: z.string().optional(),
  payload: z.unknown().optional(),
});

export interface Listener {
  /** Resolves once the payload is safe, to what its acknowledgement carries. */
  take(payload: unknown): Promise<object | null>;
  /** The socket has closed, or Slack is about to close it. */
  ending(): void;
}

/** One Socket Mode connection. */
export class Socket {
  private readonly openedAt = Date.now();
  private readonly socket: WebSocket;
  private ended = false;

  static async open(
    env: Env,
    appToken: string,
    listener: Listener,
  ): Promise<Socket | Omit<SlackFailure, "ok" | "code">> {
    const ticket = await slackApi(env, appToken)("apps.connections.open");
    if (!ticket.ok) return ticket;
    const url = (ticket.result.url ?? "").replace(/^ws/, "http");
    const upgrade = { headers: { Upgrade: "websocket" } };
    const socket = await fetchWithin(10 * SECOND, url, upgrade, async ({ webSocket }) => webSocket);
    if (socket && typeof socket !== "string") return new Socket(socket, listener);
    return { error: "Slack's socket could not be opened." };
  }

  private constructor(socket: WebSocket, listener: Listener) {
    this.socket = socket;
    const end = () => {
      if (this.ended) return;
      this.ended = true;
      listener.ending();
    };
    socket.addEventListener("close", end);
    socket.addEventListener("error", end);
    socket.addEventListener("message", async ({ data }) => {
      try {
        const { type, envelope_id, payload } = Envelope.parse(JSON.parse(String(data)));
        if (type === "disconnect") end();
        if (envelope_id === undefined) return;
        const reply = await listener.take(payload);
        socket.send(JSON.stringify({ envelope_id, ...(reply && { payload: reply }) }));
      } catch (error) {
        // Slack shows the person that it failed, or sends it again.
        log("warn", "slack.unacknowledged", {
          error: error instanceof SyntaxError ? "Not JSON" : describeError(error),
        });
      }
    });
    socket.accept();
  }

  get isFresh(): boolean {
    return !this.ended && Date.now() - this.openedAt < LIFETIME;
  }

  /** What is being handled has a moment to be acknowledged. */
  close(): void {
    this.ended = true;
    setTimeout(() => this.socket.readyState === WebSocket.OPEN && this.socket.close(1000), CLOSING_GRACE);
  }
}
