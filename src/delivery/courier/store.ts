import { DAY } from "../../rules/time.ts";
import { ObjectDatabase } from "../../storage/database.ts";
import type { Message } from "../channel.ts";
import { AttemptLog } from "./attempts.ts";
import { StoredChannelState } from "./channel-state.ts";
import { taskSubject } from "./messages.ts";
import { migrations } from "./migrations/index.ts";
import { Queue } from "./queue.ts";

const STATUS_KEY = "standing";
const MOST_BYTES = 512 * 1024 * 1024;

interface Status {
  destinationId: string | null;
  /** The destination asked to be left alone until then. */
  pausedUntil: number;
  /** The destination cannot be reached, and is not tried before then unless it shows a sign of life. */
  heldUntil: number;
  tidyAt: number;
}

const UNUSED: Status = { destinationId: null, pausedUntil: 0, heldUntil: 0, tidyAt: 0 };

/** All that one courier stores. */
export class CourierStore {
  readonly queue: Queue;
  readonly attempts: AttemptLog;
  readonly state: StoredChannelState;
  private readonly database: ObjectDatabase;
  private readonly storage: DurableObjectStorage;

  constructor(storage: DurableObjectStorage) {
    this.storage = storage;
    this.database = new ObjectDatabase(storage, migrations);
    this.queue = new Queue(this.database);
    this.attempts = new AttemptLog(this.database);
    this.state = new StoredChannelState(this.database);
  }

  get exists(): boolean {
    return this.database.exists;
  }

  get status(): Status {
    return this.storage.kv.get<Status>(STATUS_KEY) ?? UNUSED;
  }

  setStatus(change: Partial<Status>): void {
    this.storage.kv.put(STATUS_KEY, { ...this.status, ...change });
  }

  add(destinationId: string, messages: Message[]): void {
    if (!this.exists && messages.length > 0 && messages.every(({ type }) => type === "ask.erased")) return;
    const now = Date.now();
    if (this.full) this.queue.dropCopies();
    const { full } = this;
    this.database.transaction(() => {
      if (this.status.destinationId === null) this.setStatus({ destinationId, tidyAt: now + DAY });
      for (const item of messages) {
        if (item.type === "ask.erased") this.forget(item, now);
        else if (!full) this.queue.add(item, now);
      }
    });
    // The sender keeps what is refused and offers it again, so a full courier loses nothing.
    if (full) throw new Error("The destination's queue is full.");
  }

  /** Keeps storage within its bounds. True if nothing is left that is worth keeping. */
  tidy(): boolean {
    const now = Date.now();
    this.setStatus({ tidyAt: now + DAY });
    this.attempts.prune(now);
    return [this.queue.prune(now), this.state.prune(now)].every(Boolean);
  }

  erase(): Promise<void> {
    return this.database.erase();
  }

  private get full(): boolean {
    return this.storage.sql.databaseSize > MOST_BYTES;
  }

  private forget(erasure: Extract<Message, { type: "ask.erased" }>, now: number): void {
    // Notices come in order, so this is a repeat, and what it would erase now is the new ask's.
    if (erasure.keyFreed && this.queue.hasLater(erasure.askId, erasure.id)) return;
    this.queue.empty(erasure.askId);
    // A brief quotes the asks on its task.
    if (erasure.task) this.queue.empty(taskSubject(erasure.task));
    if (this.state.mention(erasure.askId)) this.queue.add(erasure, now);
  }
}
