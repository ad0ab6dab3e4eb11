// The page's script imports this too, to keep what the server wrote ticking.

const UNITS = [
  ["y", 365 * 86_400],
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
] as const;

/** "just now", "4 min ago" or "in 2 h". A time that is `due` counts its seconds, and ends at "now". */
export function relativeTime(at: number, now: number, due = false): string {
  const seconds = Math.round((at - now) / 1000);
  if (due && seconds <= 0) return "now";
  if (!due && Math.abs(seconds) < 60) return "just now";
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? UNITS[4];
  const amount = `${Math.floor(Math.abs(seconds) / size)}\u00a0${unit}`;
  return seconds > 0 ? `in ${amount}` : `${amount} ago`;
}
