// The editor of a call's arguments. Approve sends an edit even while it is folded away, and so says that it will.
import { type Box, defaultOf } from "./drafts.ts";

const boxesIn = (editor: Element) => [...editor.querySelectorAll<Box>("[data-argument]")];

export function updateEditor(form: HTMLFormElement): void {
  const editor = form.querySelector<HTMLDetailsElement>("[data-approves]");
  const approve = form.querySelector<HTMLElement>('[value="approve"]');
  if (!editor || !approve) return;
  const edited = boxesIn(editor).some((box) => box.value !== defaultOf(box));
  approve.dataset.label ??= approve.textContent ?? "";
  approve.textContent = (edited || editor.open ? editor.dataset.approves : approve.dataset.label) ?? "";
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
  if (!editor) return;
  for (const box of boxesIn(editor)) {
    box.value = defaultOf(box);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
  editor.open = false;
  editor.querySelector("summary")?.focus();
});
