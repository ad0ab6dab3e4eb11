// Guards every page's controls against a tap that was aimed at something else.
import { createSlipGuard } from "../../src/browser/slip-guard.ts";

/** A terminal's key is meant to be pressed again and again. */
const CONTROLS = "button:not([data-terminal-key]), summary, .choice, .select";

/** An update can reuse an element for another row, or change what its form would send. */
function meaningOf(control: Element): string {
  const form = control.closest("form");
  const hidden = form?.querySelectorAll<HTMLInputElement>('[type="hidden"]:not([name="key"])') ?? [];
  return [control.textContent, form?.getAttribute("action"), ...[...hidden].map(({ value }) => value)].join();
}

export const { survey, guardBriefly, guardPressed, expectOthersChange } = createSlipGuard(
  CONTROLS,
  meaningOf,
);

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
addEventListener("click", guardPressed);
// The second half of a double tap can arrive after the next page has.
survey();
