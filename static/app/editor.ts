// The editor of a call's arguments. Approve sends an edit even while it is folded away, and so says that it will.

export function updateEditor(form: HTMLFormElement): void {
  const box = form.querySelector<HTMLTextAreaElement>("[data-approves]");
  const approve = form.querySelector<HTMLElement>('[value="approve"]');
  if (!box || !approve) return;
  const edited = box.value !== box.defaultValue;
  approve.dataset.label ??= approve.textContent ?? "";
  approve.textContent =
    (edited || box.closest("[open]") ? box.dataset.approves : approve.dataset.label) ?? "";
  form.querySelector("[data-revert]")?.toggleAttribute("hidden", !edited);
}

// `toggle` would come a task later, and leave the old label up for a tap.
new MutationObserver((changes) => {
  for (const { target } of changes) {
    const form = (target as Element).closest("form");
    if (form) updateEditor(form);
  }
}).observe(document.body, { subtree: true, attributeFilter: ["open"] });

document.addEventListener("click", ({ target }) => {
  const editor = (target as Element).closest("[data-revert]")?.closest("details");
  const box = editor?.querySelector("textarea");
  if (!editor || !box) return;
  box.value = box.defaultValue;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  editor.open = false;
  editor.querySelector("summary")?.focus();
});
