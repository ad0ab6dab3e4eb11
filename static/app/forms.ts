import { adoptDraft, keyField, markDraft, restoreDraft, saveDraft, showOrphanedDraft } from "./drafts.ts";
import { updateEditor } from "./editor.ts";
import { afterPick, goToStep, updateQuestions } from "./questions.ts";

/** A different request needs a different key. `crypto.randomUUID` is missing on plain HTTP. */
export function renewKey(form: HTMLFormElement): void {
  const field = keyField(form);
  if (field) field.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
}

const results = new Map<string, Element>();

/** Only the reply to a card says how it went in the other runs, and that must outlast the card's next update. */
function keepResults(card: Element): void {
  const shown = card.querySelector("[data-results]");
  const kept = results.get(card.id);
  if (shown && !card.querySelector("[data-draft]")) results.set(card.id, shown);
  else if (kept && !card.matches(".open")) card.querySelector(".card-heading")?.after(kept);
  else results.delete(card.id);
}

/** Brings to life what the server has just rendered. */
export function enhance(root: Element): void {
  const cards = root.matches(".card") ? [root] : root.querySelectorAll(".card");
  for (const card of cards) {
    adoptDraft(card);
    keepResults(card);
  }
  for (const form of root.querySelectorAll("form")) {
    restoreDraft(form);
    updateQuestions(form);
    updateEditor(form);
  }
  for (const card of cards) {
    showOrphanedDraft(card);
    markDraft(card);
  }
}

document.addEventListener("input", ({ target }) => {
  const control = target as HTMLInputElement | HTMLTextAreaElement;
  const { form } = control;
  if (!form) return;
  control.removeAttribute("aria-invalid");
  afterPick(control);
  renewKey(form);
  saveDraft(form);
  updateQuestions(form);
  updateEditor(form);
});

document.addEventListener("keydown", (event) => {
  const control = event.target as HTMLInputElement;
  const { form } = control;
  if (event.key !== "Enter" || !form || !control.matches("input, textarea")) return;
  // This Enter confirms a word in an input method. Safari has ended the composition by now, and says 229.
  if (event.isComposing || event.keyCode === 229) {
    if (control.matches("input")) event.preventDefault();
    return;
  }
  if (control.matches("textarea") && !event.ctrlKey && !event.metaKey) return;
  if (form.querySelector('[data-go="next"]:not([hidden])')) {
    event.preventDefault();
    goToStep(form, "next");
  } else if (control.matches("textarea") && !form.querySelector('[value="reject"]')) {
    // Not beside Reject: someone who has typed a reason may well mean no.
    event.preventDefault();
    form.querySelector<HTMLElement>('[type="submit"]')?.click();
  }
});

// Such a button is there to take Enter and do nothing, but htmx would still send its form.
document.addEventListener("click", (event) => {
  if ((event.target as Element).matches('[formmethod="dialog"]')) event.preventDefault();
});

enhance(document.body);
