// The CLI, the server and the page's script all import this, so it imports only types.
import type { Frame, Screen } from "../contract/terminal.ts";

/** Each end of a terminal's socket pings this often. A watcher's ping also has its rights read again. */
export const PING_MS = { host: 10_000, watcher: 4000 };
/** A watcher whose socket is closed with this code has lost access, and does not open it again. */
export const REFUSED = 4403;

/** A screen for a watcher who has `previous`, whose rows need not be sent again. */
export function frameOf(screen: Screen, previous: string[]): Frame {
  const known = new Map(previous.map((row, index) => [row, index]));
  return { ...screen, rows: screen.rows.map((row) => known.get(row) ?? row) };
}

export function screenOf(frame: Frame, previous: string[]): Screen {
  return { ...frame, rows: frame.rows.map((row) => (typeof row === "string" ? row : (previous[row] ?? ""))) };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches terminal codes
const CONTROL = /(\x1b\[(?:[\d;:]*m|\d*[CX]))|\p{Cc}/gu;

/**
 * A row with only the codes that colour, skip or blank cells. Any holder of the agent's key can send a row,
 * and other codes could set the clipboard, make a link, or have the watcher's emulator type a reply.
 */
export const inertRow = (row: string): string => row.replace(CONTROL, "$1");
