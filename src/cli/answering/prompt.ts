import { createInterface, type Interface } from "node:readline/promises";
import { Writable } from "node:stream";

/** The person typed `q`, Ctrl-C or Ctrl-D. */
export class Quit extends Error {}

/** The person typed `?: text`, which is the error's message. */
export class AskBack extends Error {}

/** One reader for the whole sitting: a line typed while no prompt shows is dropped, and so decides nothing. */
export class Prompt {
  /** Whether the ask on show can be asked back. */
  asksBack = false;
  readonly #closed = new AbortController();
  readonly #reader: Interface;
  #hidden = false;

  constructor() {
    const output = new Writable({
      write: (chunk, _encoding, done) => {
        if (!this.#hidden) process.stdout.write(chunk);
        done();
      },
    });
    Object.defineProperty(output, "columns", { get: () => process.stdout.columns });
    this.#reader = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
    this.#reader.on("close", () => this.#closed.abort()).on("SIGINT", () => this.close());
  }

  async line(label: string): Promise<string> {
    try {
      return (await this.#reader.question(label, { signal: this.#closed.signal })).trim();
    } catch {
      throw new Quit();
    }
  }

  /** Like `line`, where `q` quits and `?: text` asks back. */
  async command(label: string): Promise<string> {
    const typed = await this.line(label);
    if (typed.toLowerCase() === "q") throw new Quit();
    const question = this.asksBack && /^\?:\s*(.+)$/.exec(typed)?.[1];
    if (question) throw new AskBack(question);
    return typed;
  }

  /** Null if several lines were pasted, of which only the first would have been read. */
  async secret(label: string): Promise<string | null> {
    let overflowed = false;
    const overflow = (line: string) => {
      overflowed ||= line !== "";
    };
    process.stdout.write(label);
    this.#hidden = true;
    this.#reader.on("line", overflow);
    try {
      const value = await this.line("");
      overflow(this.#reader.line);
      this.#reader.write(null, { ctrl: true, name: "u" });
      return overflowed ? null : value;
    } finally {
      this.#reader.off("line", overflow);
      this.#hidden = false;
      process.stdout.write("\n");
    }
  }

  close(): void {
    this.#reader.close();
  }
}
