import { setTimeout as sleep } from "node:timers/promises";
import type { FromHost, Screen, ToHost } from "../../contract/terminal.ts";
import { frameOf, PING_MS } from "../../rules/screen.ts";

export interface RelayOptions {
  url: string;
  key: string;
  screen: () => Screen;
  onInput: (text: string) => void;
}

/** Between frames, except for the one that shows a watcher's key. */
const FRAME_MS = 40;
const LONGEST_RETRY_MS = 3000;
/** The most that the command's start or end waits for the server or a watcher. */
const GRACE_MS = { start: 3000, end: 500 };

interface Watcher {
  /** What it was last sent. */
  screen: Screen | null;
  ready: boolean;
}

/** The host's socket. It keeps no output: a watcher who is ready is sent the screen as it is by then. */
export class Relay {
  readonly #options: RelayOptions;
  readonly #watchers = new Map<string, Watcher>();
  readonly #pinging = setInterval(() => this.#ping(), PING_MS.host);
  #socket: WebSocket | null = null;
  #answered = true;
  #failures = 0;
  #nextFrameAt = 0;
  #frameTimer: NodeJS.Timeout | undefined;
  #retryTimer: NodeJS.Timeout | undefined;

  constructor(options: RelayOptions) {
    this.#options = options;
  }

  /** Whether the first attempt succeeded in time. Either way it keeps trying. */
  open(): Promise<boolean> {
    const socket = this.#connect();
    return new Promise((resolve) => {
      socket.addEventListener("open", () => resolve(true));
      socket.addEventListener("error", () => resolve(false));
      setTimeout(resolve, GRACE_MS.start, false).unref();
    });
  }

  /** The screen may have changed. */
  update(): void {
    if (this.#frameTimer || ![...this.#watchers.values()].some(({ ready }) => ready)) return;
    const wait = this.#nextFrameAt - performance.now();
    if (wait > 0) this.#frameTimer = setTimeout(() => this.#sendFrames(), wait);
    else this.#sendFrames();
  }

  /** Gives the watchers a moment to take the last screen. */
  async close(): Promise<void> {
    const behind = ({ screen, ready }: Watcher) => !ready || screen !== this.#options.screen();
    const deadline = performance.now() + GRACE_MS.end;
    while ([...this.#watchers.values()].some(behind) && performance.now() < deadline) await sleep(10);
    clearInterval(this.#pinging);
    this.#disconnect();
  }

  #connect(): WebSocket {
    const { url, key } = this.#options;
    const socket = new WebSocket(url, { headers: { authorization: `Bearer ${key}` } });
    this.#socket = socket;
    this.#answered = true;
    socket.onopen = () => {
      this.#failures = 0;
    };
    socket.onmessage = ({ data }) => this.#socket === socket && this.#receive(JSON.parse(data));
    for (const event of ["error", "close"])
      socket.addEventListener(event, () => this.#socket === socket && this.#reconnect());
    return socket;
  }

  #disconnect(): void {
    const socket = this.#socket;
    this.#socket = null;
    socket?.close();
    this.#watchers.clear();
    clearTimeout(this.#retryTimer);
  }

  #reconnect(): void {
    this.#disconnect();
    const delay = Math.min(100 * 2 ** this.#failures++, LONGEST_RETRY_MS) * (0.5 + Math.random() / 2);
    this.#retryTimer = setTimeout(() => this.#connect(), delay);
  }

  #ping(): void {
    if (!this.#socket) return;
    if (this.#answered) {
      this.#answered = false;
      this.#send({ type: "ping" });
    } else this.#reconnect();
  }

  #receive(message: ToHost): void {
    this.#answered = true;
    if (message.type === "input") {
      this.#nextFrameAt = 0;
      this.#options.onInput(message.text);
    } else if (message.type === "left") {
      this.#watchers.delete(message.watcher);
    } else if (message.type === "next") {
      const screen = this.#watchers.get(message.watcher)?.screen ?? null;
      this.#watchers.set(message.watcher, { screen, ready: true });
      this.update();
    }
  }

  #sendFrames(): void {
    this.#frameTimer = undefined;
    const screen = this.#options.screen();
    for (const [id, watcher] of this.#watchers) {
      if (!watcher.ready || watcher.screen === screen) continue;
      this.#send({ type: "frame", watcher: id, frame: frameOf(screen, watcher.screen?.rows ?? []) });
      this.#watchers.set(id, { screen, ready: false });
      this.#nextFrameAt = performance.now() + FRAME_MS;
    }
  }

  #send(message: FromHost): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }
}
