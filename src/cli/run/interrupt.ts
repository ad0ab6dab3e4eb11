import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
/** A signal to the process group comes twice when npm or the launcher passes its own on, and two mean "force" to many agents. */
const ECHO_MS = 250;

/** The shell's exit code for a program that a signal ended. */
export const exitCodeAfter = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** Catches the signals that ask this process to stop, so that it can end its session first. */
export class Interrupt {
  /** Null until a signal comes. */
  exitCode: number | null = null;
  /** Set while a command runs. */
  forward: ((signal: NodeJS.Signals) => void) | null = null;
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;

  constructor() {
    for (const name of SIGNALS) {
      let lastAt = Number.NEGATIVE_INFINITY;
      process.on(name, () => {
        if (performance.now() - lastAt < ECHO_MS) return;
        lastAt = performance.now();
        this.exitCode ??= exitCodeAfter(name);
        this.forward?.(name);
        this.#controller.abort(new Error(`Stopped by ${name}.`));
      });
    }
  }

  /** For the request that ends the session: it aborts a few seconds after a signal, and not before. */
  finalRequest(): { signal: AbortSignal; release: () => void } {
    const controller = new AbortController();
    const countDown = () => setTimeout(() => controller.abort(this.signal.reason), 5000).unref();
    if (this.signal.aborted) countDown();
    else this.signal.addEventListener("abort", countDown, { once: true });
    return { signal: controller.signal, release: () => this.signal.removeEventListener("abort", countDown) };
  }
}
