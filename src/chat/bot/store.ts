import { and, eq, gt, isNull, lt, or } from "drizzle-orm";
import { DAY } from "../../rules/time.ts";
import { ObjectDatabase } from "../../storage/database.ts";
import { migrations } from "./migrations/index.ts";
import { handledUpdates, pairingCodes } from "./schema.ts";

export type PairingCode = Omit<typeof pairingCodes.$inferSelect, "spentBy">;

/** Longer than any service goes on repeating an event: Telegram does for a day. */
const REMEMBERED_FOR = 2 * DAY;

export class BotStore {
  private readonly database: ObjectDatabase;

  constructor(storage: DurableObjectStorage) {
    this.database = new ObjectDatabase(storage, migrations);
  }

  addCode(code: PairingCode): void {
    const { db } = this.database;
    this.database.transaction(() => {
      db.delete(pairingCodes).where(lt(pairingCodes.expiresAt, Date.now())).run();
      db.insert(pairingCodes).values(code).onConflictDoNothing().run();
    });
  }

  spendCode(hash: string, updateId: string): PairingCode | undefined {
    const unspent = or(isNull(pairingCodes.spentBy), eq(pairingCodes.spentBy, updateId));
    return this.database.transaction(() =>
      this.database.db
        .update(pairingCodes)
        .set({ spentBy: updateId })
        .where(and(eq(pairingCodes.hash, hash), gt(pairingCodes.expiresAt, Date.now()), unspent))
        .returning()
        .get(),
    );
  }

  wasHandled(id: string): boolean {
    const { exists, db } = this.database;
    return exists && Boolean(db.select().from(handledUpdates).where(eq(handledUpdates.id, id)).get());
  }

  markHandled(id: string): void {
    const { db } = this.database;
    const at = Date.now();
    this.database.transaction(() => {
      db.delete(handledUpdates)
        .where(lt(handledUpdates.at, at - REMEMBERED_FOR))
        .run();
      db.insert(handledUpdates).values({ id, at }).onConflictDoNothing().run();
    });
  }
}
