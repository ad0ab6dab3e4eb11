import { keyedFingerprint } from "../../auth/sealing.ts";
import { BotObject } from "../../chat/bot/object.ts";
import { Problem } from "../../contract/errors.ts";
import { HOUR, SECOND } from "../../rules/time.ts";
import { describeError, log } from "../../storage/log.ts";
import { within } from "../../storage/timing.ts";
import { readAccount, sealed, unsealed } from "../account.ts";
import { acknowledgementOf, dispatch, tell } from "./dispatch.ts";
import { type Gesture, readGesture } from "./event.ts";
import type { Reply } from "./interactions.ts";
import { Socket } from "./socket.ts";

/** Slack waits three seconds for an acknowledgement. */
const REPLY_WITHIN = 2 * SECOND;
/** The alarm keeps the object and its socket in memory, and is what brings both back after a restart. */
const HEARTBEAT = 5 * SECOND;
const LONGEST_RECONNECT_DELAY = 30 * SECOND;
const GIVE_UP_AFTER = HOUR;
const GAVE_UP = "Holdpoint could not record what you did an hour ago. Check the ask, and do it again.";

const PENDING = "pending:";
const LAST_ERROR = "lastError";

/** An event that was acknowledged and is not yet handled. It is sealed, since a person may have typed a credential. */
interface Pending {
  id: string;
  at: number;
  gesture: string;
}

/** Receives Slack's commands and interactions, by HTTP or on its socket. */
export class SlackObject extends BotObject {
  private socket: Socket | null = null;
  private connectAt = 0;
  private readonly handling = new Set<string>();

  lastError(): string | null {
    return this.ctx.storage.kv.get<string>(LAST_ERROR) ?? null;
  }

  /** The app has been connected, replaced or disconnected. */
  async reconnect(): Promise<string | null> {
    this.recovered();
    this.clock.ringBy(Date.now() + HEARTBEAT);
    await this.turns.take("socket", () => {
      this.socket?.close();
      this.socket = null;
      return this.renewSocket();
    });
    this.clock.ringBy(Date.now() + HEARTBEAT);
    return this.lastError();
  }

  /** Stores the event, so that it survives a crash or an outage, and gives what its acknowledgement carries. */
  async take(payload: unknown): Promise<object | null> {
    const gesture = readGesture(payload);
    if (!gesture) return null;
    // Slack gives these events no id. Each holds a trigger of its own, which a retry repeats.
    const id = keyedFingerprint(this.env, JSON.stringify(payload));
    const pending = { id, at: Date.now(), gesture: await sealed(this.env, JSON.stringify(gesture)) };
    this.ctx.storage.kv.put(PENDING + id, pending);
    this.clock.ringBy(Date.now() + HEARTBEAT);
    const handled = this.handle(pending, gesture);
    // The acknowledgement of a press can carry nothing.
    const reply = gesture.kind === "press" ? undefined : await within(REPLY_WITHIN, handled, undefined);
    if (reply !== undefined) return acknowledgementOf(gesture, reply);
    void handled.then((late) => this.tell(gesture, late));
    return null;
  }

  override async alarm(): Promise<void> {
    this.clock.forget();
    const due = !this.socket?.isFresh && Date.now() >= this.connectAt;
    const [waiting] = await Promise.all([
      this.retryPending(),
      due && this.turns.take("socket", () => this.renewSocket()),
    ]);
    if (waiting || this.socket) this.clock.ringBy(Date.now() + HEARTBEAT);
    if (!this.socket?.isFresh && this.connectAt < Infinity) this.clock.ringBy(this.connectAt);
  }

  /** Never throws: an event that fails stays pending. */
  private async handle({ id, at }: Pending, gesture: Gesture): Promise<Reply> {
    let reply: Reply = null;
    this.handling.add(id);
    try {
      await this.once(`user:${gesture.userId}`, id, async () => {
        reply = Date.now() - at > GIVE_UP_AFTER ? GAVE_UP : await dispatch(this.env, this.store, id, gesture);
      });
      this.ctx.storage.kv.delete(PENDING + id);
    } catch (error) {
      log("error", "slack.event_failed", { error: describeError(error) });
    }
    this.handling.delete(id);
    return reply;
  }

  private tell(gesture: Gesture, reply: Reply): Promise<void> {
    return tell(this.env, gesture, reply).catch((error) =>
      log("warn", "slack.reply_failed", { error: describeError(error) }),
    );
  }

  /** True if there were any. */
  private async retryPending(): Promise<boolean> {
    const stored = [...this.ctx.storage.kv.list<Pending>({ prefix: PENDING })].map(([, pending]) => pending);
    for (const pending of stored.sort((a, b) => a.at - b.at)) {
      if (this.handling.has(pending.id)) continue;
      // Nothing can open one that was sealed under another key.
      const gesture: Gesture | null = await unsealed(this.env, pending.gesture).then(JSON.parse, () => null);
      if (gesture) void this.tell(gesture, await this.handle(pending, gesture));
      else this.ctx.storage.kv.delete(PENDING + pending.id);
    }
    return stored.length > 0;
  }

  /** Opens a socket if the app needs one. The last stays open until then, so nothing falls between them. */
  private async renewSocket(): Promise<void> {
    if (this.socket?.isFresh) return;
    const opened = await this.openSocket();
    if (opened && "error" in opened) {
      if (opened.error !== this.lastError()) log("warn", "slack.failing", { error: opened.error });
      this.ctx.storage.kv.put(LAST_ERROR, opened.error);
      this.connectAt = Math.max(this.backOff(LONGEST_RECONNECT_DELAY), Date.now() + (opened.retryAfter ?? 0));
      return;
    }
    this.socket?.close();
    this.socket = opened;
    // A socket that is closed as soon as it opens must not be opened again in a tight loop.
    this.connectAt = opened ? Date.now() + SECOND : Infinity;
    this.ctx.storage.kv.delete(LAST_ERROR);
    this.recovered();
  }

  private async openSocket(): Promise<Awaited<ReturnType<typeof Socket.open>> | null> {
    try {
      const account = await readAccount(this.env);
      if (account?.mode !== "socket") return null;
      return await Socket.open(this.env, await unsealed(this.env, account.sealedSecret), {
        take: (payload) => this.take(payload),
        ending: () => this.clock.ringBy(Date.now()),
      });
    } catch (error) {
      log("error", "slack.socket_failed", { error: describeError(error) });
      return { error: error instanceof Problem ? error.message : "The server failed. Its log says why." };
    }
  }
}
