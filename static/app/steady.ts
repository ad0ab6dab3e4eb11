// Keeps the page still under a person's hands while it changes.

const GUARD_MS = 500;
const LONGEST_PRESS_MS = 5000;
const AT_WORK_FOR_MS = 30_000;

let pressedUntil = 0;
let touched: { form: Element | null; at: number } = { form: null, at: 0 };

const formOf = (element: EventTarget | null) =>
  (element as Element | null)?.closest(".card.open, form") ?? null;

addEventListener("pointerdown", ({ target }) => {
  pressedUntil = Date.now() + LONGEST_PRESS_MS;
  // Safari gives no focus to a radio or a button that is tapped.
  touched = { form: formOf(target), at: Date.now() };
});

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

/** The card or form that the person is working in, if any. */
export function workingIn(): Element | null {
  const recent = Date.now() - touched.at < AT_WORK_FOR_MS && touched.form?.isConnected ? touched.form : null;
  const form = formOf(document.activeElement) ?? recent;
  return form?.closest(".card") ?? form;
}

/** For a moment, a tap that was aimed at whatever stood here before presses nothing. */
export function guardButtons(cards: Iterable<Element>): void {
  for (const card of cards) {
    card.classList.add("moved");
    setTimeout(() => card.classList.remove("moved"), GUARD_MS);
  }
}

/** Makes a change, then scrolls so that what the person was looking at has not moved. */
export function holdingStill(change: () => void): void {
  const topOf = (element: Element) => element.getBoundingClientRect().top;
  const cards = () => [...document.querySelectorAll(".card")];
  const working = workingIn();
  const inView = scrollY > 0 ? cards().filter(isOnScreen) : [];
  const anchors = (working ? [working, ...inView] : inView).map((element) => ({
    element,
    top: topOf(element),
  }));
  const before = new Map(cards().map((card) => [card, topOf(card)]));
  change();
  for (const { element, top } of anchors) {
    const now = element.isConnected ? element : document.getElementById(element.id);
    if (!now) continue;
    if (Math.abs(topOf(now) - top) >= 1) scrollBy(0, topOf(now) - top);
    break;
  }
  guardButtons(cards().filter((card) => !(Math.abs(topOf(card) - (before.get(card) ?? Number.NaN)) < 2)));
}

// Closing one of a card's other ways brings its main buttons back, right where the finger is.
document.addEventListener("click", ({ target }) => {
  const card = (target as Element).closest(".alternatives > [open] > summary")?.closest(".card");
  if (card) guardButtons([card]);
});
