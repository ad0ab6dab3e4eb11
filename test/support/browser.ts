import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { describe, it } from "vitest";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MISSING = "No Chromium was found. Put one on PATH, or set HOLDPOINT_CHROMIUM to its path.";

const find = (names) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((dir) => names.map((name) => join(dir, name)))
    .find((path) => existsSync(path));
const executablePath = process.env.HOLDPOINT_CHROMIUM || find(NAMES);
// The same engine without a window's toolbars, which take most of the time that opening a page does.
const shellPath = process.env.HOLDPOINT_CHROMIUM || find(["chromium-headless-shell"]) || executablePath;

/** Options for `browser.newContext`. */
export const PHONE = {
  viewport: { width: 360, height: 740 },
  isMobile: true,
  hasTouch: true,
};

/** `describe` for tests that need a browser. Without one they skip loudly, and under CI=true they fail. */
export function describeInBrowser(name, tests) {
  if (executablePath) return describe(name, tests);
  if (process.env.CI === "true") {
    return it(name, () => {
      throw new Error(MISSING);
    });
  }
  process.stderr.write(`\n!!! SKIPPING BROWSER TESTS "${name}". ${MISSING}\n\n`);
  return describe.skip(name, tests);
}

/** `whole` is for what only the whole browser has, such as notifications. */
export function launchBrowser({ args = [], whole = false, ...options } = {}) {
  if (!executablePath) throw new Error(MISSING);
  return chromium.launch({
    executablePath: whole ? executablePath : shellPath,
    // A test's page is gone before optimised code could pay for its compiling.
    args: ["--disable-gpu", "--disable-quic", "--js-flags=--no-turbofan --no-maglev", ...args],
    ...options,
  });
}

/** A page in a browser of its own, signed in as this member of a `startServer()`. A phone, unless told otherwise. Their undo time is turned off. */
export async function signedInPage(browser, member, options = PHONE) {
  await member.turnUndoOff?.();
  const page = await (await browser.newContext(options)).newPage();
  await page.goto(await member.signInUrl());
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
  await page.getByRole("heading", { name: "Inbox", exact: true }).waitFor();
  return page;
}
