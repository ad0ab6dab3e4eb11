import { relativeTime } from "../../src/rules/card/time.ts";

/** Deadlines are the server's, so a device whose own clock is wrong still counts down truly. */
const skew = Number(document.body.dataset.now) - Date.now();

export function tick(): void {
  for (const time of document.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const text = relativeTime(at.getTime(), Date.now() + skew, "due" in time.dataset);
    if (time.textContent !== text) time.textContent = text;
    time.title ||= at.toLocaleString();
  }
}

tick();
setInterval(() => document.hidden || tick(), 1000);
