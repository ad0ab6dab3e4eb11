// The server lists a form's faults above its buttons, where they do without script. This puts each beside its field.

function clearFaults(form: HTMLFormElement): void {
  for (const fault of form.querySelectorAll(".beside")) fault.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

function placeFaults(form: HTMLFormElement): void {
  const refusal = form.querySelector<HTMLElement>(".refusal");
  if (!refusal) return;
  for (const fault of refusal.querySelectorAll<HTMLElement>("[data-field]")) {
    const control = form.querySelector(`[name="${CSS.escape(fault.dataset.field ?? "")}"]`);
    const field = control?.closest(".group") ?? control?.closest(".field");
    if (!control || !field) continue;
    fault.id = `${form.id}-fault-${fault.dataset.field}`;
    fault.className = "beside";
    field.insertBefore(fault, field.querySelector(":scope > .hint"));
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-describedby", fault.id);
    control.closest("details")?.setAttribute("open", "");
  }
  if (refusal.childElementCount === 0) refusal.remove();
  (form.querySelector<HTMLElement>("[aria-invalid]") ?? refusal).focus();
}

document.addEventListener("htmx:finally:request", ({ target }) => {
  if (!(target instanceof HTMLFormElement)) return;
  clearFaults(target);
  placeFaults(target);
});

for (const form of document.forms) placeFaults(form);

// Only the browser knows its time zone.
const zone = document.querySelector<HTMLInputElement>("[data-own-time-zone]");
if (zone && !zone.value) zone.defaultValue = Intl.DateTimeFormat().resolvedOptions().timeZone;

export {};
