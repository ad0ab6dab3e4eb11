/** Runs work that shares a key one at a time, in the order of the calls. A failure does not stop the next. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>();

  take<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const turn = (this.last.get(key) ?? Promise.resolve()).then(work);
    const over: Promise<unknown> = turn
      .catch(() => {})
      .then(() => this.last.get(key) === over && this.last.delete(key));
    this.last.set(key, over);
    return turn;
  }
}
