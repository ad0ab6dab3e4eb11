import { DAY } from "../../rules/time.ts";
import { ObjectDatabase } from "../../storage/database.ts";
import type { Mail } from "../channel.ts";
import { AttemptLog } from "./attempts.ts";
import { taskSubject } from "./mail.ts";
import { StoredMemos } from "./memos.ts";
import { migrations } from "./migrations/index.ts";
import { Queue } from "./queue.ts";

const STANDING = "standing";
const MOST_BYTES = 512 * 1024 * 1024;

interface Standing {
  destinationId: string | null;
  /** The destination asked to be left alone until then. */
  pausedUntil: number;
  /** The destination cannot be reached, and is not tried before then unless it shows a sign of life. */
  heldUntil: number;
  tidyAt: number;
}

const UNUSED: Standing = { destinationId: null, pausedUntil: 0, heldUntil: 0, tidyAt: 0 };

/** All that one courier stores. */
export class CourierStore {
  readonly queue: Queue;
  readonly attempts: AttemptLog;
  readonly memos: StoredMemos;
  private readonly database: ObjectDatabase;
  private readonly storage: DurableObjectStorage;

  constructor(storage: DurableObjectStorage) {
    this.storage = storage;
    this.database = new ObjectDatabase(storage, migrations);
    this.queue = new Queue(this.database);
    this.attempts = new AttemptLog(this.database);
    this.memos = new StoredMemos(this.database);
  }

  get exists(): boolean {
    return this.database.exists;
  }

  get standing(): Standing {
    return this.storage.kv.get<Standing>(STANDING) ?? UNUSED;
  }

  note(change: Partial<Standing>): void {
    this.storage.kv.put(STANDING, { ...this.standing, ...change });
  }

  take(destinationId: string, mail: Mail[]): void {
    if (!this.exists && mail.length > 0 && mail.every(({ type }) => type === "ask.erased")) return;
    const now = Date.now();
    if (this.full) this.queue.dropCopies();
    const { full } = this;
    this.database.transaction(() => {
      if (this.standing.destinationId === null) this.note({ destinationId, tidyAt: now + DAY });
      for (const item of mail) {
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
    this.note({ tidyAt: now + DAY });
    this.attempts.prune(now);
    return [this.queue.prune(now), this.memos.prune(now)].every(Boolean);
  }

  erase(): Promise<void> {
    return this.database.erase();
  }

  private get full(): boolean {
    return this.storage.sql.databaseSize > MOST_BYTES;
  }

  private forget(erasure: Extract<Mail, { type: "ask.erased" }>, now: number): void {
    this.queue.empty(erasure.askId);
    // A brief quotes the asks on its task.
    if (erasure.task) this.queue.empty(taskSubject(erasure.task));
    if (this.memos.mention(erasure.askId)) this.queue.add(erasure, now);
  }
}
