import { InvalidArgumentError, Option } from "commander";

export interface JsonFlag {
  json?: boolean;
}

export const jsonOption = () => new Option("--json", "print the API's own resource");

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const DURATION_PART =
  /(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)? ?/g;

/** Seconds, from `90`, `10m`, `1h30m` or `2 days`. */
export function duration(text: string): number {
  let seconds = 0;
  const unread = text
    .toLowerCase()
    .replace(DURATION_PART, (part, amount: string, unit: string | undefined) => {
      seconds += Number(amount) * (UNIT_SECONDS[unit?.[0] ?? "s"] ?? 1);
      // Beside another part, as in `1h30`, a bare number could be minutes or seconds.
      return unit || part === text ? "" : part;
    });
  if (unread !== "" || seconds <= 0)
    throw new InvalidArgumentError("Give a time such as 90s, 10m, 1h30m or 2d.");
  return seconds;
}

export function wholeNumberUpTo(max: number, min = 0): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** An ask's id, alone or in the link to its page. */
export function askId(text: string): string {
  return /\/asks\/([^/?#\s]+)/.exec(text)?.[1] ?? text.trim();
}

/** A session's id, alone or in the link to its page. */
export function sessionId(text: string): string {
  return /\/sessions\/([^/?#\s]+)/.exec(text)?.[1] ?? text.trim();
}

export const claimOption = () =>
  new Option(
    "--claim <value>",
    "take an approval under this value, to repeat the claim or report its result",
  );
