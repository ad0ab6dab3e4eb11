/** An object's one alarm. Each `setAlarm` is billed as a row, so it is only ever moved earlier. */
export class Alarm {
  private readonly storage: DurableObjectStorage;
  private armedAt: number | null = null;

  constructor(storage: DurableObjectStorage) {
    this.storage = storage;
  }

  /** Call it with no `await` after a write, and the two are committed together. */
  ringBy(time: number | null): void {
    if (time === null || (this.armedAt !== null && this.armedAt <= time)) return;
    // An alarm set in the past from inside the handler may be taken for the one that is running.
    this.armedAt = Math.max(time, Date.now() + 1);
    void this.storage.setAlarm(this.armedAt);
  }

  /** The alarm has rung, or was deleted. */
  forget(): void {
    this.armedAt = null;
  }
}
