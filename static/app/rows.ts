// The inbox's rows, and which of them are selected. The stylesheet decides which buttons a selection gets.
import { hasDraft } from "./drafts.ts";
import { htmx } from "./htmx.ts";

export const selection = document.querySelector<HTMLFormElement>("#selection");

export const rows = () => [...document.querySelectorAll<HTMLElement>(".ask-row")];
export const boxOf = (row: Element) => row.querySelector(".select input") as HTMLInputElement;
export const summaryOf = (row: Element) => row.querySelector("summary") as HTMLElement;
export const selected = () => rows().filter((row) => boxOf(row).checked);
export const actionsOf = (row: Element) => boxOf(row).dataset.can?.split(" ").filter(Boolean) ?? [];

/** Takes in a row's new state. Whether it is open or ticked is the person's choice, and stays. */
export function updateRow(row: HTMLElement, fresh: HTMLElement): void {
  const hadFocus = row.querySelector(".quick")?.contains(document.activeElement);
  row.dataset.version = fresh.dataset.version;
  boxOf(row).dataset.can = boxOf(fresh).dataset.can;
  for (const part of fresh.querySelectorAll<HTMLElement>("[data-row-part]")) {
    document.getElementById(part.id)?.replaceWith(part);
    htmx.process(part);
  }
  if (hadFocus) summaryOf(row).focus({ preventScroll: true });
}

/** Names each run above its first row, and keeps the selection to what can be decided unopened. */
export function tidyRows(): void {
  if (!selection) return;
  let run: string | undefined;
  for (const row of rows()) {
    row.querySelector("h2")?.toggleAttribute("hidden", row.dataset.run === run);
    run = row.dataset.run;
    const box = boxOf(row);
    // A decision from the row would leave the draft out, and that may be an edit of the call.
    box.disabled = actionsOf(row).length === 0 || hasDraft(row.querySelector(".card") ?? row);
    if (box.disabled) box.checked = false;
  }
  const chosen = selected().map(actionsOf);
  const count = selection.querySelector("[data-count]");
  const text = `${chosen.length} selected`;
  if (count && count.textContent !== text) count.textContent = text;
  const shared = chosen[0]?.some((name) => chosen.every((actions) => actions.includes(name))) ?? true;
  selection.querySelector("[data-mixed]")?.toggleAttribute("hidden", shared);
  selection.querySelector("[data-select-alike]")?.toggleAttribute("hidden", alike().length === 0);
}

/** The rows that are not selected, and offer just what a selected one does. */
export function alike(): HTMLElement[] {
  const offered = selected().map((row) => boxOf(row).dataset.can);
  return rows().filter((row) => {
    const { checked, disabled, dataset } = boxOf(row);
    return !checked && !disabled && offered.includes(dataset.can);
  });
}
