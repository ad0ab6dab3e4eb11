import { announce } from "./announce.ts";

async function copy(source: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    return true;
  } catch {
    // Plain HTTP has no clipboard API. If this fails too, the text is at least selected.
    getSelection()?.selectAllChildren(source);
    return document.execCommand("copy");
  }
}

document.addEventListener("click", async ({ target }) => {
  const button = (target as Element).closest<HTMLElement>("[data-copy]");
  const source = button?.parentElement?.querySelector("pre");
  if (!button || !source || !(await copy(source))) return;
  announce("Copied");
  button.dataset.copied = "";
  setTimeout(() => delete button.dataset.copied, 2000);
});
