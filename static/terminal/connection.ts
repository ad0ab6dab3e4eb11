import { limits } from "../../src/contract/limits.ts";
import type { FromWatcher, Screen, TerminalStatus, ToWatcher } from "../../src/contract/terminal.ts";
import { PING_MS, REFUSED, screenOf } from "../../src/rules/screen.ts";

export interface Listener {
  screen(screen: Screen, drawn: () => void): void;
  message(message: Exclude<ToWatcher, { type: "frame" }>): void;
  /** `final` if there will be no other attempt. */
  closed(why: string, final: boolean): void;
}

/** A character is at most four bytes, so each piece of a long paste is within the limit. */
const PIECES = new RegExp(`.{1,${limits.terminalInputBytes / 4}}`, "gsu");
const MISSED_PINGS = 3;

/** A watcher's socket. It is open only while the page is in view, and opens again by itself. */
export class Connection {
  private readonly path: string;
  private readonly listener: Listener;
  private socket: WebSocket | undefined;
  private failures = 0;
  private unanswered = 0;
  private retry: number | undefined;

  constructor(path: string, listener: Listener) {
    this.path = path;
    this.listener = listener;
    this.open();
    document.addEventListener("visibilitychange", () => this.open());
    addEventListener("online", () => this.open());
    setInterval(() => {
      if (this.socket && this.unanswered++ >= MISSED_PINGS) this.open();
      else this.send({ type: "ping" });
    }, PING_MS.watcher);
  }

  type(text: string): void {
    for (const piece of text.match(PIECES) ?? []) this.send({ type: "input", text: piece });
  }

  private send(message: FromWatcher): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private open(): void {
    clearTimeout(this.retry);
    if (this.socket) this.listener.closed("Reconnecting…", false);
    this.socket?.close();
    this.socket = undefined;
    this.unanswered = 0;
    if (document.hidden) return;
    const own = new WebSocket(location.origin.replace("http", "ws") + this.path);
    this.socket = own;
    let rows: string[] = [];
    own.onmessage = ({ data }) => {
      if (this.socket !== own) return;
      this.failures = 0;
      this.unanswered = 0;
      const message: ToWatcher = JSON.parse(data);
      if (message.type !== "frame") return this.listener.message(message);
      const screen = screenOf(message.frame, rows);
      rows = screen.rows;
      this.listener.screen(screen, () => this.send({ type: "ack", id: message.id }));
    };
    own.onclose = ({ code, reason }) => {
      if (this.socket !== own) return;
      this.socket = undefined;
      this.listener.closed(code === REFUSED ? reason : "Reconnecting…", code === REFUSED);
      if (code !== REFUSED) void this.tryAgain();
    };
  }

  /** A browser does not say why a socket was refused, so this asks. */
  private async tryAgain(): Promise<void> {
    const request = { headers: { "HX-Request": "true" }, signal: AbortSignal.timeout(5000) };
    const reply = await fetch(this.path, request).catch(() => null);
    const status: TerminalStatus | null = reply?.ok ? await reply.json().catch(() => null) : null;
    if (this.socket) return;
    if (reply?.status === 401 || reply?.status === 404)
      return this.listener.closed("Your access to this terminal has ended.", true);
    if (status && status.watchers >= limits.terminalWatchers)
      this.listener.closed(`${status.watchers} others are watching. Waiting for one to leave…`, false);
    else if (status?.attached === false)
      this.listener.message({ type: "status", attached: false, readOnly: null });
    const delay = Math.min(250 * 2 ** this.failures++, 5000) * (1 + Math.random() / 2);
    this.retry = setTimeout(() => this.open(), delay);
  }
}
