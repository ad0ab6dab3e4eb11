// Keeps the page still under a person's hands while it changes.
import { expectOthersChange } from "./slips.ts";

const LONGEST_PRESS_MS = 5000;
const AT_WORK_FOR_MS = 60_000;

let pressedUntil = 0;
/** Opening or returning to the page counts: on a phone, reading and reaching for a button send no event. */
let activeAt = Date.now();
let touched: { form: Element | null; at: number } = { form: null, at: 0 };

/** A card with its row, or alone. */
const ITEM = ".ask-row, .card:not(.ask-row *)";
const OPEN = ".card.open, .ask-row:has(.card.open)";

const formOf = (element: EventTarget | null) => (element as Element | null)?.closest(`${OPEN}, form`) ?? null;

addEventListener("pointerdown", ({ target }) => {
  pressedUntil = Date.now() + LONGEST_PRESS_MS;
  // Safari gives no focus to a radio or a button that is tapped.
  touched = { form: formOf(target), at: Date.now() };
});

for (const name of ["pointerdown", "pointermove", "keydown", "wheel", "visibilitychange"])
  addEventListener(name, () => (activeAt = Date.now()), { passive: true });

// The click comes a little after the release.
for (const name of ["pointerup", "pointercancel"])
  addEventListener(name, () => (pressedUntil = Date.now() + 100));

export async function untilReleased(): Promise<void> {
  while (Date.now() < pressedUntil) await new Promise((resume) => setTimeout(resume, 50));
}

export function isOnScreen(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** The row, card or form that the person is working in, if any. */
export function workingIn(): Element | null {
  const recent = Date.now() - touched.at < AT_WORK_FOR_MS && touched.form?.isConnected ? touched.form : null;
  const form = formOf(document.activeElement) ?? recent;
  return form?.closest(ITEM) ?? form;
}

/** Whether a card's leaving would pull an open one up under someone who may be about to tap it. */
export function holdsPlace(card: Element): boolean {
  if (document.hidden || Date.now() - activeAt > AT_WORK_FOR_MS || !isOnScreen(card)) return false;
  return [...document.querySelectorAll(`#${card.id} ~ :is(${OPEN})`)].some(isOnScreen);
}

/** Makes a change, then scrolls so that what the person was looking at has not moved. */
export function holdingStill(change: () => void): void {
  const topOf = (element: Element) => element.getBoundingClientRect().top;
  const working = workingIn();
  const inView = scrollY > 0 ? [...document.querySelectorAll(ITEM)].filter(isOnScreen) : [];
  const anchors = (working ? [working, ...inView] : inView).map((element) => ({
    element,
    top: topOf(element),
  }));
  change();
  expectOthersChange();
  for (const { element, top } of anchors) {
    const now = element.isConnected ? element : document.getElementById(element.id);
    if (!now) continue;
    if (Math.abs(topOf(now) - top) >= 1) scrollBy(0, topOf(now) - top);
    break;
  }
}
