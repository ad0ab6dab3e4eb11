import { clock } from "./faults.ts";

/** An agent's key is remembered this long, with its settings. A member's are read for each request. */
export const AGENT_LAG = 5000;

/** The values that a setting may have had at each time. A change that failed may still have been saved. */
export class Setting {
  constructor(value) {
    this.history = [{ value, from: 0, until: Number.POSITIVE_INFINITY }];
  }

  get latest() {
    return this.history.at(-1).value;
  }

  /** The clock moves between steps, so a change that is acknowledged replaces those of earlier times. */
  async change(value, send) {
    const at = clock.now;
    this.history.push({ value, from: at, until: Number.POSITIVE_INFINITY });
    if ((await send()).status !== 200) return;
    for (const past of this.history) if (past.from < at) past.until = Math.min(past.until, at);
  }

  /** Whether it may have passed the test at `at`, or in the `lag` before it. */
  could(test, at = clock.now, lag = 0) {
    return this.history.some(({ value, from, until }) => from <= at && until >= at - lag && test(value));
  }

  surely(test, at, lag) {
    return !this.could((value) => !test(value), at, lag);
  }
}

export const isOn = (value) => Boolean(value);
export const isOff = (value) => !value;
export const opensApi = (doors) => doors.includes("api");
export const reviewsAnswers = (review) => review === "answers" || review === "both";
export const reviewsQuestions = (review) => review === "questions" || review === "both";
