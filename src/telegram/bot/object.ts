import { BotObject } from "../../chat/bot/object.ts";
import { Problem } from "../../contract/errors.ts";
import { isSelfHosted } from "../../env.ts";
import { HOUR, MINUTE, SECOND } from "../../rules/time.ts";
import { describeError, log } from "../../storage/log.ts";
import { type Account, apiOf, readAccount } from "../account.ts";
import { explain, retryAfterOf } from "../api.ts";
import { dispatch } from "./dispatch.ts";
import { Poller } from "./poller.ts";
import { checkWebhook, circumstancesOf, type Reception, register } from "./registration.ts";
import { readUpdate } from "./update.ts";

const STANDING = "standing";
/** Something in the way may answer a long poll at once, and must not be asked in a tight loop. */
const SHORTEST_POLL = SECOND / 2;
const CHECK_WEBHOOK_EVERY = HOUR;

interface Standing extends Reception {
  circumstances: string | null;
}

const DEAF: Standing = { mode: null, lastError: null, circumstances: null };

/** Receives the bot's updates, whether Telegram sends them or they are polled for. */
export class TelegramObject extends BotObject {
  private poller: Poller | null = null;

  /** As last seen. Whoever asks may be looking for a fault, so a webhook is checked again soon. */
  reception(): Reception {
    const { mode, lastError } = this.standing;
    if (mode === "webhook") this.clock.ringBy(Date.now() + SECOND);
    return { mode, lastError };
  }

  wake(): void {
    this.clock.ringBy(Date.now());
  }

  /** The bot has been connected, replaced or disconnected. */
  async reconnect(): Promise<Reception> {
    this.recovered();
    this.wake();
    await this.registered();
    return this.reception();
  }

  /** False if the update has been handled before, or is of no concern. */
  async take(account: Account, raw: unknown): Promise<boolean> {
    const update = readUpdate(raw, account);
    if (!update) return false;
    return this.once(`chat:${update.sender.chatId}`, update.id, () =>
      dispatch(this.env, account, this.store, update),
    );
  }

  override async alarm(): Promise<void> {
    this.clock.forget();
    try {
      this.clock.ringBy(await this.listen());
    } catch (error) {
      log("error", "alarm.failed", { source: "telegram", error: describeError(error) });
      this.clock.ringBy(
        this.failed(error instanceof Problem ? error.message : "The server failed. Its log says why."),
      );
    }
  }

  /** Does one round of listening, and says when the next is due. */
  private async listen(): Promise<number | null> {
    const account = await this.registered();
    if (!account) {
      this.recovered();
      return null;
    }
    await this.checked(account);
    const { mode, lastError } = this.standing;
    if (mode === "webhook") {
      this.recovered();
      return Date.now() + CHECK_WEBHOOK_EVERY;
    }
    if (mode === null) return this.failed(lastError);
    const { poller } = this;
    if (!poller) return Date.now();
    const began = Date.now();
    const result = await poller.poll((update) => this.take(account, update));
    if (poller.stopped) return Date.now();
    if (typeof result !== "number")
      return Math.max(this.failed(explain(result)), Date.now() + retryAfterOf(result));
    this.recovered();
    this.noteError(null);
    return result > 0 ? Date.now() : began + SHORTEST_POLL;
  }

  /** The present account, once Telegram has been told how to reach this server as it now runs. */
  private registered(): Promise<Account | null> {
    return this.turns.take("registration", async () => {
      const account = await readAccount(this.env);
      const circumstances = account && circumstancesOf(this.env, account);
      if (circumstances !== this.standing.circumstances || this.standing.mode === null) {
        this.poller?.stop();
        this.poller = null;
        this.ctx.storage.kv.put(
          STANDING,
          account ? { ...(await register(this.env, account)), circumstances } : DEAF,
        );
      }
      if (account && this.standing.mode === "polling")
        this.poller ??= new Poller(await apiOf(this.env, account));
      return account;
    });
  }

  /** Someone may have pointed the bot's webhook elsewhere, or its address may have stopped working. */
  private checked(account: Account): Promise<void> {
    return this.turns.take("registration", async () => {
      const { mode, circumstances } = this.standing;
      if (mode !== "webhook" || circumstances !== circumstancesOf(this.env, account)) return;
      this.ctx.storage.kv.put(STANDING, { ...(await checkWebhook(this.env, account)), circumstances });
    });
  }

  private get standing(): Standing {
    return this.ctx.storage.kv.get<Standing>(STANDING) ?? DEAF;
  }

  private noteError(lastError: string | null): void {
    if (lastError === this.standing.lastError) return;
    if (lastError) log("warn", "telegram.failing", { error: lastError });
    this.ctx.storage.kv.put(STANDING, { ...this.standing, lastError });
  }

  /** When to try again. */
  private failed(error: string | null): number {
    this.noteError(error);
    return this.backOff(isSelfHosted(this.env) ? MINUTE / 2 : HOUR);
  }
}
