// The pages' script imports this alone, to keep what the server wrote ticking.

export const TIME_WORDS = {
  "time.now": "now",
  "time.justNow": "just now",
  "time.ahead": "in {time}",
  "time.ago": "{time} ago",
  "time.y": "y",
  "time.d": "d",
  "time.h": "h",
  "time.min": "min",
  "time.s": "s",
};

const UNITS = [
  ["time.y", 365 * 86_400],
  ["time.d", 86_400],
  ["time.h", 3600],
  ["time.min", 60],
  ["time.s", 1],
] as const;

/** "just now", "4 min ago" or "in 2 h". A time that is `due` counts its seconds, and ends at "now". */
export function relativeTime(at: number, now: number, due = false, words = TIME_WORDS): string {
  function inLargestUnit(seconds: number): [count: number, text: string, rest: number] {
    const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? UNITS[4];
    const count = Math.floor(seconds / size);
    return [count, `${count}\u00a0${words[unit]}`, seconds % size];
  }
  const seconds = Math.round((at - now) / 1000);
  if (due && seconds <= 0) return words["time.now"];
  if (!due && Math.abs(seconds) < 60) return words["time.justNow"];
  const [count, amount, rest] = inLargestUnit(Math.abs(seconds));
  // "in 1 h" could be short by half, which is too much for a deadline.
  const finer = due && count === 1 && rest >= 60 ? ` ${inLargestUnit(rest)[1]}` : "";
  return words[seconds > 0 ? "time.ahead" : "time.ago"].replace("{time}", amount + finer);
}
