// The page's script imports this too, to keep what the server wrote ticking.

const UNITS = [
  ["y", 365 * 86_400],
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
] as const;

function inLargestUnit(seconds: number): [count: number, words: string, rest: number] {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS[4];
  const count = Math.floor(seconds / size);
  return [count, `${count}\u00a0${unit}`, seconds % size];
}

/** "just now", "4 min ago" or "in 2 h". A time that is `due` counts its seconds, and ends at "now". */
export function relativeTime(at: number, now: number, due = false): string {
  const seconds = Math.round((at - now) / 1000);
  if (due && seconds <= 0) return "now";
  if (!due && Math.abs(seconds) < 60) return "just now";
  const [count, amount, rest] = inLargestUnit(Math.abs(seconds));
  // "in 1 h" could be short by half, which is too much for a deadline.
  const finer = due && count === 1 && rest >= 60 ? ` ${inLargestUnit(rest)[1]}` : "";
  return seconds > 0 ? `in ${amount}${finer}` : `${amount} ago`;
}
