// What a person does to the inbox's rows: opening, selecting and deciding.
import { announce } from "./announce.ts";
import { unshorten, update } from "./cards.ts";
import { actionsOf, alike, boxOf, rows, selected, selection, summaryOf, tidyRows } from "./rows.ts";
import { onForm } from "./sending.ts";

/** Rows stay selected while their decision can be undone, so that one button undoes it. A new selection ends that. */
function dropDecided(ticked: Element): void {
  if (actionsOf(ticked).includes("undo")) return;
  for (const row of selected()) if (actionsOf(row).includes("undo")) boxOf(row).checked = false;
}

onForm("finally:request", (form, { text }) => {
  if (!form.matches(".decides") || !text) return;
  const replies = [
    ...new DOMParser().parseFromString(text, "text/html").querySelectorAll<HTMLElement>(".ask-row"),
  ];
  const said = replies.map(
    (fresh) => fresh.querySelector(".quick .notice") ?? fresh.querySelector(".gist .hint"),
  );
  const hadFocus = form === selection && form.contains(document.activeElement);
  for (const earlier of document.querySelectorAll("[data-replied]")) earlier.removeAttribute("data-replied");
  for (const fresh of replies) {
    const row = document.getElementById(fresh.id);
    if (row) update(row, fresh, true);
  }
  tidyRows();
  const first = rows().find((row) => replies.some(({ id }) => id === row.id));
  if (!first) return;
  if (hadFocus) summaryOf(first).focus({ preventScroll: true });
  announce([...new Set(said.map((part) => part?.textContent))].join(". "));
});

if (selection) {
  document.addEventListener("input", ({ target }) => {
    const row = (target as Element).closest(".select")?.parentElement;
    if (row) dropDecided(row);
    tidyRows();
  });
  selection.addEventListener("reset", () => setTimeout(tidyRows));
  selection.querySelector("[data-select-alike]")?.addEventListener("click", () => {
    for (const row of alike()) boxOf(row).checked = true;
    tidyRows();
  });
  document.addEventListener(
    "toggle",
    ({ target }) => {
      const folds = target as HTMLDetailsElement;
      const row = folds.parentElement;
      if (!row?.matches(".ask-row")) return;
      row.style.minHeight = "";
      const card = folds.querySelector<HTMLElement>("[data-brief]");
      // If that fails, the card still has its link.
      if (folds.open && card) unshorten(card).catch(() => {});
    },
    true,
  );
  tidyRows();
}
