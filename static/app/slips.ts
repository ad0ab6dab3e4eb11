// A tap must not land on something that it was not aimed at. On every page, a control ignores taps for a
// moment after it appears, moves, changes its meaning or is pressed. The keyboard is not held up.

/** A terminal's key is meant to be pressed again and again. */
const CONTROLS = "button:not([data-terminal-key]), summary, .choice, .select";
/** Outlasts a double tap. */
const OWN_CHANGE_MS = 500;
/** A change that the person did not cause takes longer to notice, and their finger is already on its way. */
const OTHERS_CHANGE_MS = 1500;
/** Less than this leaves a finger on the same 44 px target. */
const MOVED_PX = 12;

const seen = new WeakMap<Element, { x: number; y: number; meaning: string }>();
const guardedUntil = new WeakMap<Element, number>();
let othersChangingUntil = 0;

/** An update can reuse an element for another row, or change what its form would send. */
function meaningOf(control: Element): string {
  const form = control.closest("form");
  const hidden = form?.querySelectorAll<HTMLInputElement>('[type="hidden"]:not([name="key"])') ?? [];
  return [control.textContent, form?.getAttribute("action"), ...[...hidden].map(({ value }) => value)].join();
}

function guard(control: Element, duration: number): void {
  guardedUntil.set(control, Math.max(guardedUntil.get(control) ?? 0, performance.now() + duration));
}

let timer: ReturnType<typeof setTimeout> | undefined;

/** Notes where each control is. What a person scrolls has moved with their eye, and needs no guard. */
function survey(scrolled = false): void {
  const now = performance.now();
  const controls = [...document.querySelectorAll(CONTROLS)];
  for (const control of controls) {
    const { x, y, width } = control.getBoundingClientRect();
    // What a closed <details> holds still has a box.
    if (!(control.checkVisibility?.() ?? width > 0)) {
      seen.delete(control);
      continue;
    }
    const [before, meaning] = [seen.get(control), meaningOf(control)];
    const same =
      before?.meaning === meaning && (scrolled || Math.hypot(x - before.x, y - before.y) < MOVED_PX);
    if (!same) guard(control, now < othersChangingUntil ? OTHERS_CHANGE_MS : OWN_CHANGE_MS);
    seen.set(control, { x, y, meaning });
  }
  let soonest = Number.POSITIVE_INFINITY;
  for (const control of controls) {
    const left = (guardedUntil.get(control) ?? 0) - now;
    control.toggleAttribute("data-guarded", left > 0);
    if (left > 0) soonest = Math.min(soonest, left);
  }
  clearTimeout(timer);
  if (Number.isFinite(soonest)) timer = setTimeout(survey, soonest + 1);
}

/** Guards a control that has not changed, for as long as one that has just been pressed. */
export function guardBriefly(control: Element): void {
  guard(control, OWN_CHANGE_MS);
  survey();
}

/** Says that the page is about to take in what someone else did. htmx finishes its part a little later. */
export function expectOthersChange(): void {
  othersChangingUntil = performance.now() + 100;
}

/** A terminal redraws many times a second, inside a box that keeps its size. */
const inTerminal = ({ target }: MutationRecord) => target.parentElement?.closest(".terminal-window");

new MutationObserver((changes) => changes.every(inTerminal) || survey()).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributes: true,
});
// Ticking and typing can move things by CSS alone.
addEventListener("input", () => survey());
for (const name of ["scroll", "resize"]) addEventListener(name, () => survey(true), true);
addEventListener("click", ({ target }) => {
  const pressed = (target as Element).closest("button, summary");
  if (pressed) guardBriefly(pressed);
});
// The second half of a double tap can arrive after the next page has.
survey();
