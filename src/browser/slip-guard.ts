// A tap must not land on something that it was not aimed at. A control ignores taps for a
// moment after it appears, moves, changes its meaning or is pressed. The keyboard is not held up.

/** Outlasts a double tap. */
const OWN_CHANGE_MS = 500;
/** A change that the person did not cause takes longer to notice, and their finger is already on its way. */
const OTHERS_CHANGE_MS = 1500;
/** Less than this leaves a finger on the same 44 px target. */
const MOVED_PX = 12;

/** Marks the controls that match `selector` with `data-guarded`. Call `survey` whenever they may have changed. */
export function createSlipGuard(selector: string, meaningOf: (control: Element) => string) {
  const seen = new WeakMap<Element, { x: number; y: number; meaning: string }>();
  const guardedUntil = new WeakMap<Element, number>();
  let othersChangingUntil = 0;

  function guard(control: Element, duration: number): void {
    guardedUntil.set(control, Math.max(guardedUntil.get(control) ?? 0, performance.now() + duration));
  }

  let timer: ReturnType<typeof setTimeout> | undefined;

  /** Notes where each control is. What a person scrolls has moved with their eye, and needs no guard. */
  function survey(scrolled = false): void {
    const now = performance.now();
    const controls = [...document.querySelectorAll(selector)];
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
  function guardBriefly(control: Element): void {
    guard(control, OWN_CHANGE_MS);
    survey();
  }

  /** For a click: the second half of a double tap must not press again. */
  function guardPressed({ target }: Event): void {
    const pressed = (target as Element).closest("button, summary");
    if (pressed) guardBriefly(pressed);
  }

  /** Says that the page is about to take in what someone else did. It is drawn a little later. */
  function expectOthersChange(): void {
    othersChangingUntil = performance.now() + 100;
  }

  return { survey, guardBriefly, guardPressed, expectOthersChange };
}
