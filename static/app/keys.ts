// The inbox's keys. No letter decides: it only moves the focus to a button, which takes Enter after a pause.
// So words typed into the wrong window, with the Enter that ends them, decide nothing.
import { boxOf, rows, selected, selection, summaryOf } from "./rows.ts";
import { guardBriefly } from "./slips.ts";

/** The button that a letter has moved to, and where the focus was. */
let aimed: { button: HTMLElement; from: HTMLElement } | undefined;

const shownIn = (within: ParentNode | null | undefined, selector: string) =>
  [...(within?.querySelectorAll<HTMLElement>(selector) ?? [])].find(
    (button) => button.offsetParent && !button.closest("details:not([open])"),
  );

function step(row: HTMLElement | null, by: number): void {
  const all = rows();
  const next = row ? all[all.indexOf(row) + by] : all[0];
  if (!next) return;
  summaryOf(next).focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}

function aimAt(selector: string, row: HTMLElement | null, from: HTMLElement): void {
  const button = shownIn(selected().length > 0 ? selection : row, selector);
  if (!button) return;
  aimed = { button, from };
  button.focus();
  guardBriefly(button);
}

function escapeFrom(row: HTMLElement | null): void {
  if (row && document.activeElement !== summaryOf(row)) summaryOf(row).focus();
  else if (selected().length > 0) selection?.reset();
  else row?.querySelector("details")?.removeAttribute("open");
}

const UNDO = 'button[value="undo"], form[action$="/undo"] button';

const KEYS: Record<string, (row: HTMLElement | null, from: HTMLElement) => void> = {
  j: (row) => step(row, 1),
  k: (row) => step(row, -1),
  x: (row) => row && boxOf(row).click(),
  a: (row, from) => aimAt('button:is([value="approve"], [value="acknowledge"])', row, from),
  r: (row, from) => aimAt('button[value="reject"]', row, from),
  u: (row) => (shownIn(selection, UNDO) ?? shownIn(row, UNDO) ?? shownIn(document, UNDO))?.click(),
  Escape: escapeFrom,
  "?": () => document.getElementById("shortcuts")?.toggleAttribute("open"),
};

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { key, repeat } = event;
  let target = event.target as HTMLElement;
  if (aimed?.button === target && key !== "Tab" && key !== "Shift") {
    if (key === "Enter" && !repeat && !target.hasAttribute("data-guarded")) return;
    event.preventDefault();
    // Too soon: the button keeps the focus, for a second Enter.
    if (key === "Enter") return;
    target.blur();
    target = aimed.from;
    target.focus();
    if (key === "Escape") return;
  }
  // It would submit the selection.
  if (key === "Enter" && target.matches(".select input")) event.preventDefault();
  const isTyping = target.matches("input:not(.select *), textarea, select");
  const act = KEYS[key];
  if (!act || (isTyping && key !== "Escape") || (repeat && key !== "j" && key !== "k")) return;
  event.preventDefault();
  act(target.closest(".ask-row"), target);
}

if (selection) {
  document.addEventListener("keydown", onKey);
  document.body.dataset.keys = "";
}
