// A question form: its stepper, its review, and whether it may be sent. Without this, the form is one page.

const all = <Found extends HTMLElement>(root: Element, selector: string) => [
  ...root.querySelectorAll<Found>(selector),
];

/** The answer as a person would read it, or "" if there is none yet. */
function answerOf(step: Element): string {
  const picks = all<HTMLInputElement>(step, ":checked");
  if (picks.some(({ value }) => value === "skip")) return "Skipped";
  const wants =
    picks.some(({ value }) => value === "other") || !step.querySelector('input:not([value="skip"])');
  const text = wants ? (step.querySelector("textarea")?.value.trim() ?? "") : "";
  if (wants && !text) return "";
  const labels = picks
    .filter(({ value }) => value !== "other")
    .map((pick) => pick.closest("label")?.querySelector(".label")?.textContent);
  return [...labels, text].filter(Boolean).join(", ");
}

function whyNot(steps: Element[], answers: string[]): string {
  const missing = answers.flatMap((answer, index) => (answer ? [] : index + 1));
  if (missing.length === 0) return "";
  if (steps.length > 1)
    return `Answer question${missing.length > 1 ? "s" : ""} ${missing.join(", ")} to submit`;
  const writing = !steps[0]?.querySelector("input") || steps[0]?.querySelector('[value="other"]:checked');
  return writing ? "Write your answer first" : "Choose an answer first";
}

function show(form: Element, selector: string, shown: boolean): void {
  for (const element of all(form, selector)) element.hidden = !shown;
}

export function updateQuestions(form: HTMLFormElement): void {
  const steps = all(form, "fieldset.step");
  if (steps.length === 0) return;
  const answers = steps.map(answerOf);
  for (const why of all(form, "[data-why]")) why.textContent = whyNot(steps, answers);
  for (const submit of all<HTMLButtonElement>(form, 'button[value="answer"]'))
    submit.disabled = answers.includes("");
  if (steps.length === 1) return;

  // A restored draft picks up at its first gap.
  form.dataset.step ??= String(answers.includes("") ? answers.indexOf("") : steps.length);
  const at = Number(form.dataset.step);
  const reviewing = at === steps.length;
  for (const [index, step] of all(form, ".step").entries()) step.hidden = index !== at;
  for (const [index, bar] of all(form, ".progress i").entries())
    bar.className = index === at ? "current" : answers[index] ? "done" : "";
  for (const [index, line] of all(form, "[data-answer]").entries()) {
    const refused = Boolean(steps[index]?.querySelector("[aria-invalid]"));
    line.textContent = refused ? "Refused: change this answer" : answers[index] || "Not answered";
    line.classList.toggle("missing", refused || !answers[index]);
  }
  show(form, ".progress", true);
  show(form, '.afterword, button[value="answer"]', reviewing);
  show(form, '[data-go="next"]', !reviewing);
  show(form, '[data-go="back"]', at > 0);
  show(form, 'button[value="skip"]', at === 0);
}

export function goToStep(form: HTMLFormElement, where: string): void {
  const at = Number(form.dataset.step);
  // After an Edit, Next goes straight back to the review.
  const next = "editing" in form.dataset ? all(form, "fieldset.step").length : at + 1;
  form.dataset.step = where === "next" ? String(next) : where === "back" ? String(at - 1) : where;
  form.toggleAttribute("data-editing", /\d/.test(where));
  updateQuestions(form);
  const step = form.querySelector<HTMLElement>(".step:not([hidden])");
  step?.focus({ preventScroll: true });
  if (form.getBoundingClientRect().top < 0) form.scrollIntoView();
}

/** Brings up the question that holds this box, if the form has several. */
export function showStepOf(form: HTMLFormElement, box: Element): void {
  const index = all(form, "fieldset.step").findIndex((step) => step.contains(box));
  if (index >= 0 && form.dataset.step) goToStep(form, String(index));
}

/** Skipping a question and answering it rule each other out. */
export function afterPick(control: HTMLInputElement | HTMLTextAreaElement): void {
  const step = control.closest(".step");
  if (!step) return;
  const skipping = control.matches('[value="skip"]');
  for (const pick of all<HTMLInputElement>(step, ":checked"))
    if ((pick.value === "skip") !== skipping) pick.checked = false;
}

document.addEventListener("click", ({ target, detail }) => {
  const element = target as HTMLElement;
  const button = element.closest<HTMLButtonElement>("[data-go]");
  if (button?.form) goToStep(button.form, button.dataset.go ?? "");
  // Arrow keys pass over Other on their way, and must not be led off the radios.
  if (detail > 0 && element.closest(".choice")?.querySelector('[value="other"]'))
    setTimeout(() => element.closest(".step")?.querySelector("textarea")?.focus());
});
